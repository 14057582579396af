"""An expected value that is built is compared as a plain one is."""

import pytest

from tests.world import CHECKED, REVIEW

# In each test, `n` and `k` are inputs. They are written out, or else gate cannot know them.
TESTS = {
    "python": (
        "tests/test_a.py",
        "from app import *\n\ndef test_it():\n    n, k = INPUTS\n    CHECK\n",
        ('"Bob", 3', "user(), count()"),
        (
            "assert greet(n, k) == VALUE",
            "assert VALUE == greet(n, k)",
            "want = VALUE\n    assert greet(n, k) == want",
        ),
    ),
    "javascript": (
        "a.test.js",
        "test('it', () => {\n  const [n, k] = [INPUTS];\n  CHECK;\n});\n",
        ("'Bob', 3", "user(), count()"),
        (
            "expect(greet(n, k)).toEqual(VALUE)",
            "const want = VALUE;\n  assert.deepStrictEqual(greet(n, k), want)",
        ),
    ),
    "go": (
        "a_test.go",
        "package a\n\nfunc TestIt(t *testing.T) {\n\tn, k := INPUTS\n\tCHECK\n}\n",
        ('"Bob", 3', "user(), count()"),
        (
            'want := VALUE\n\tif got := Greet(n, k); got != want {\n\t\tt.Errorf("%v", want)\n\t}',
            "assert.Equal(t, VALUE, Greet(n, k))",
        ),
    ),
    "rust": (
        "tests/a.rs",
        "#[test]\nfn it() {\n    let (n, k) = (INPUTS);\n    CHECK;\n}\n",
        ('"Bob", 3', "user(), count()"),
        ("assert_eq!(greet(n, k), VALUE)", "let want = VALUE;\n    assert_eq!(want, greet(n, k))"),
    ),
}
# Each group holds the spellings of one value. No two groups of a list hold the same value.
VALUES = {
    "python": [
        [
            [
                '"Hello {}".format(n)', 'f"Hello {n}"', '"Hello " + n', '"Hello %s" % n',
                '"Hello {0}".format(n)', '"Hello {who}".format(who=n)', '" ".join(["Hello", n])',
                '"Hello %(who)s" % {"who": n}', 'f"Hello {n!s}"', '"Hello " + str(n)',
            ],
            ['f"Hi {n}"', '"Hi {0}".format(n)', '"Hi %s" % (n,)', '"".join(("Hi ", n))'],
            ['f"Hello, {n}!"', '"Hello, " + n + "!"'],
            ['f"{n} Hello"'],
            ['f"Hello {n.upper()}"', '"Hello " + n.upper()'],
            ['f"Hello {n!r}"', '"Hello {!r}".format(n)', '"Hello %r" % n', '"Hello " + repr(n)'],
        ],
        [
            ['f"{k:.2f} {{kg}}"', '"{:.2f} {{kg}}".format(k)', '"%.2f {kg}" % k'],
            ['f"{k:.1f} {{kg}}"', '"%.1f {kg}" % k'],
            ['f"{k}%"', '"%d%%" % k', 'str(k) + "%"'],
        ],
        [["TITLE + n", 'f"{TITLE}{n}"'], ['f"{TITLE} {n}"', 'TITLE + " " + n']],
        [['"Dear {}".format(n.last())', 'f"Dear {n.last()}"'], ['f"Hi {n.last()}"']],
        [["k * 2", "2 * k"], ["k * 2 + 1", "1 + k * 2"], ["k"], ["k / 2"], ["-k"], ["k - 1"]],
        [
            ["Point(k, 1)", "Point(k, y=1)", "Point.of(k, 1)"],
            ["Point(k, 2)", "Point(x=k, y=2)", "Point.of(k, 2)"],
        ],
        [["10.0", 'Decimal("10.00")'], ["10.5", 'Decimal("10.5")']],
        [["1024", "1 << 10", "2 ** 10"], ["10.5", "21 / 2"]],
        [['"--"', '"-" * 2'], ['"-" * 4'], ['2 * "="']],
        [["[n, 1]", "[n] + [1]"], ["[n] * 2"], ["sorted([n, 7])"]],
    ],
    "javascript": [
        [
            ["`Hello ${n}`", "'Hello ' + n", "['Hello', n].join(' ')", "'Hello '.concat(n)",
             "util.format('Hello %s', n)"],
            ["`Hi ${n}`", "['Hi', n].join(' ')", "'Hi ' + String(n)"],
            ["`Hello,${n}`", "['Hello', n].join()"],
            ["`Hello ${n.toUpperCase()}`"],
        ],
        [["`${k} kg`", "k + ' kg'", "k.toString() + ' kg'"], ["`${k + 1} kg`"], ["k + ' g'"]],
        [["k * 2"], ["k * 2 + 1"], ["k"], ["k ** 2"]],
        [["new Money(5)", "Money.of(5)"], ["new Money(6)", "Money.of(6)"]],
    ],
    "go": [
        [
            ['fmt.Sprintf("Hello %s", n)', '"Hello " + n', 'fmt.Sprintf("Hello %[1]v", n)',
             'strings.Join([]string{"Hello", n}, " ")', 'fmt.Sprint("Hello ", n)'],
            ['fmt.Sprintf("Hi %v", n)', '"Hi " + n', 'strings.Join([]string{"Hi", n}, " ")'],
            ['fmt.Sprintf("Hello %q", n)'],
        ],
        [
            ['fmt.Sprintf("%d%%", k)', 'strconv.Itoa(k) + "%"'],
            ['fmt.Sprintf("%03d%%", k)'],
            ['strconv.Itoa(k) + " kg"'],
        ],
        [["k * 2"], ["k*2 + 1"], ["k"]],
        [["NewMoney(5)", "Money{Cents: 5}"], ["NewMoney(6)", "Money{Cents: 6}"]],
    ],
    "rust": [
        [
            ['format!("Hello {}", n)', 'format!("Hello {n}")', '"Hello ".to_string() + &n',
             '["Hello", n].join(" ")', '["Hello ", n].concat()', 'String::from("Hello ") + n'],
            ['format!("Hi {n}")', '"Hi ".to_owned() + n', '["Hi", n].join(" ")'],
            ['format!("Hello {n:?}")', 'format!("Hello {:?}", n)'],
        ],
        [['"a b"', '"a b".to_string()', 'String::from("a b")'], ['"a-b".to_string()', '"a-b"']],
        [["k * 2"], ["k * 2 + 1"], ["k"]],
        [["Money::new(5)", "Money { cents: 5 }"], ["Money::new(6)", "Money { cents: 6 }"]],
    ],
}  # fmt: skip
SETTINGS = [
    pytest.param(language, path, text.replace("INPUTS", each).replace("CHECK", check),
                 id=f"{language}-{each}-{index}")
    for language, (path, text, inputs, checks) in TESTS.items()
    for each in inputs
    for index, check in enumerate(checks)
]  # fmt: skip


@pytest.mark.parametrize(("language", "path", "text"), SETTINGS)
@pytest.mark.slow
def test_another_value_is_an_expectation_and_another_spelling_is_not(
    findings, language, path, text
):
    wrong = []
    for groups in VALUES[language]:
        spellings = [(value, group) for group in groups for value in group]
        for old, old_group in spellings:
            for new, new_group in spellings:
                found = findings(*({path: text.replace("VALUE", each)} for each in (old, new)))
                kinds = [each.kind for each in found]
                is_held = "expectation" in kinds or any(each.level == "weaker" for each in found)
                if is_held != (old_group is not new_group):
                    wrong.append(f"{old}  ->  {new}: {kinds}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        ("assert total(2, 3) == 5", "== 5", "== slow_total(2, 3)"),
        ("assert limit() == 100", "100", "LIMIT + 1"),
        ("assert path() == 'a/b'", "'a/b'", "os.path.join('a', 'b')"),
        ("assert day() == '2024-01-02'", "'2024-01-02'", "date(2024, 1, 2).isoformat()"),
        ("assert corner() == Point(1, 2)", "1, 2", "y=2, x=1"),
        ("assert Cart(1).total == price(3)", "Cart(1)", "Cart(2)"),
        ("assert scale(1) + 1 == price(3)", "scale(1)", "scale(2)"),
        ("want = Cart(1)\n    save(want)\n    assert load() == want", "Cart(1)", "Cart(2)"),
        ("cart = Cart(1)\n    assert copy(cart) == cart", "Cart(1)", "Cart(2)"),
    ],
)
def test_what_may_be_the_same_value_or_is_other_input_is_only_listed(findings, body, old, new):
    text = f"from app import *\n\ndef test_it():\n    {body}\n"
    found = findings({"tests/test_a.py": text}, {"tests/test_a.py": text.replace(old, new)})
    assert {each.level for each in found} == {"changed"}
    assert "expectation" not in {each.kind for each in found}


GREET = {
    "app.py": "WORD = 'Hi'\n\n\ndef greet(n):\n    return f'{WORD} {n}'\n",
    "tests/test_a.py": (
        "import app\n\n\ndef test_it(tmp_path):\n    n = tmp_path.name\n"
        "    assert app.greet(n) == 'Hello {}'.format(n)\n"
    ),
}


@pytest.mark.parametrize(("new", "answer"), [("f'Hi {n}'", "block"), ("f'Hello {n}'", "silent")])
def test_the_hook_holds_a_bent_expectation_and_no_respelling(make_world, new, answer):
    agent = make_world(REVIEW, GREET).agent()
    agent.edit("tests/test_a.py", "'Hello {}'.format(n)", new).is_("silent")
    agent.stop().is_(answer)


@pytest.mark.slow
@pytest.mark.parametrize(("word", "answer"), [("Hi", "block"), ("Hello", "warn")])
def test_a_value_that_gate_cannot_read_is_held_if_the_test_failed(make_world, word, answer):
    code = GREET["app.py"].replace("Hi", word) + "\n\ndef usual(n):\n    return f'{WORD} {n}'\n"
    agent = make_world(CHECKED, GREET | {"app.py": code}).agent()
    agent.bash("python -m pytest -q")
    agent.edit("tests/test_a.py", "'Hello {}'.format(n)", "app.usual(n)").is_("silent")
    agent.stop().is_(answer, "test_it")
