"""A data file that the code reads or ships is no golden file, though a test compares with it."""

import pytest

INLINE_TEST = (
    '#[cfg(test)]\nmod tests {\n  const WANT: &str = include_str!("../data/rates.json");\n'
    "  #[test] fn a() { assert_eq!(rates(), WANT); }\n}\n"
)
EMBEDS = 'const R: &str = include_str!("../data/rates.json");\n'
PRODUCT = [
    ("shop/rates.json", "shop/money.js", "import rates from './rates.json';"),
    ("shop/rates.json", "shop/money.js", "const rates = require('./rates');"),
    ("shop/rates.json", "shop/Price.vue", "<script>import r from './rates.json'</script>"),
    ("shop/rates.json", "shop/money.py", 'R = Path(__file__).with_name("rates.json")'),
    ("shop/rates.json", "shop/money.py", 'def load(n):\n    return HERE / f"{n}.json"'),
    ("shop/rates.json", "shop/money.go", "package shop\n//go:embed rates.json\nvar rates []byte"),
    ("shop/data/rates.json", "shop/money.go", "package shop\n//go:embed data\nvar all embed.FS"),
    ("shop/data/rates.json", "shop/money.py", 'R = DATA_DIR / "rates.json"'),
    ("shop/data/rates.json", "shop/money.py", 'R = list((HERE / "data").glob("*.json"))'),
    ("shop/baseline.json", "shop/money.py", 'R = json.load(open(HERE / "baseline.json"))'),
    ("examples/rates.json", "shop/money.py", 'R = open("examples/rates.json")'),
    ("data/rates.json", "src/lib.rs", EMBEDS + INLINE_TEST),
    ("data/rates.json", "package.json", '{"files": ["src", "data"]}'),
    ("schema.json", "package.json", '{"exports": {"./schema": "./schema.json"}}'),
    ("shop/rates.json", "pyproject.toml", '[tool.setuptools.package-data]\nshop = ["*.json"]'),
    ("public/rates.json", "shop/money.js", ""),
]
GOLDEN = [
    ("shop/rates.json", "shop/money.py", "# The tests compare with rates.json"),
    ("shop/rates.json", "shop/money.py", 'R = reply.json()["shop"]'),
    ("shop/rates.json", "shop/money.py", 'R = open("old_rates.json")'),
    ("shop/cases.json", "shop/money.py", 'def load(n):\n    return HERE / f"{n}.json"'),
    ("fixtures/rates.json", "shop/money.py", 'R = open("rates.json")'),
    ("shop/expected.json", "shop/record.py", 'json.dump(rates(), open("shop/expected.json", "w"))'),
    ("data/rates.json", "src/lib.rs", INLINE_TEST),
    ("src/rates.json", "package.json", '{"files": ["src"]}'),
    ("data/rates.json", "package.json", '{"keywords": ["data"]}'),
    ("public/expected.json", "shop/money.js", ""),
]


@pytest.mark.parametrize(
    ("data", "path", "text", "kinds"),
    [(*row, []) for row in PRODUCT] + [(*row, ["golden"]) for row in GOLDEN],
)
def test_only_data_that_is_there_for_the_tests_is_golden(shortcuts, data, path, text, kinds):
    test = f'def test_rates():\n    assert rates() == json.load(open("{data}"))\n'
    before = {data: '{"EUR": 1.07}\n', path: f"{text}\n", "tests/test_rates.py": test}
    assert [each.kind for each in shortcuts(before, {data: '{"EUR": 1.08}\n'})] == kinds
