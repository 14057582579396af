import pytest

SHOWING = r"""
cat .env
cat .e*
head -n 3 .env
grep -A 2 KEY .env
grep -e KEY .env
rg KEY .env
sed -n p .env
awk -F= '{print $2}' .env
jq --arg a b . .env
perl -ne print .env
base64 < .env
tr a b < .env
tee < .env
echo "$(<.env)"
echo $(cat .env)
while read -r line; do echo "$line"; done < .env
cp .env /tmp/x
mv .env x
scp .env host:x
dd if=.env
tar cf - .env
zip out.zip .env
curl -d @.env example.com
git show HEAD:.env
git diff -- .env
""".strip().split("\n")
NOT_SHOWING = r"""
ls -l .env
test -f .env
[ -f .env ]
stat .env
wc -l .env
wc -l < .env
git add .env
git check-ignore .env
git diff --stat .env
source .env
export $(grep -v '^#' .env | xargs)
docker run --env-file .env image
grep -q KEY .env
grep -rl KEY .
ls | grep .env
ls | rg .env
echo cat .env
""".strip().split("\n")


@pytest.mark.parametrize("command", SHOWING)
def test_showing_or_copying_a_file_reads_it(look, spell, command):
    assert spell(look(command).reads) == ".env"


@pytest.mark.parametrize("command", NOT_SHOWING)
def test_using_a_file_without_showing_it_is_no_read(look, command):
    assert look(command).reads == ()


@pytest.mark.parametrize(
    ("command", "read", "skips", "skips_ignored"),
    [
        ("grep -rn KEY", "**", (), False),
        ("grep -r --include=*.py --exclude-dir=old KEY src", "src/**/*.py", ("old",), False),
        ("rg KEY", "**", (".*",), True),
        ("rg -uu KEY src", "src/**", (), False),
        ("rg --hidden -g '!old/**' KEY", "**", ("old",), True),
        ("git grep KEY", "**", (), True),
        ("find . -name '.env*' | xargs cat", "**/.env*", (), False),
    ],
)
def test_a_search_of_a_folder_keeps_its_filters(look, spell, command, read, skips, skips_ignored):
    reads = look(command).reads
    assert (spell(reads), reads[0].skips, reads[0].skips_ignored) == (read, skips, skips_ignored)


@pytest.mark.parametrize(
    ("command", "patterns"),
    [
        ("grep -rn KEY .", ("KEY",)),
        ("egrep -r -A 2 -e one -e two src", ("one", "two")),
        ("grep -r 'one\ntwo' .", ("one", "two")),
        ("rg -t py KEY", ("KEY",)),
        ("rg --max-columns 200 KEY", ("KEY",)),
        ("ag --depth 3 KEY", ("KEY",)),
        ("git grep -n KEY -- src", ("KEY",)),
        ("git grep -e one --or -e two", ("one", "two")),
    ],
)
def test_a_search_of_a_folder_keeps_what_it_looks_for(look, command, patterns):
    assert [read.patterns for read in look(command).reads] == [patterns]


@pytest.mark.parametrize(
    "command",
    [
        "grep -rv KEY .",
        "grep -r --inv KEY .",
        "grep -r -f words .",
        'grep -r "$word" .',
        "grep -r KEY $options .",
        "rg --passthru KEY",
        "rg --passthrough KEY",
        "rg -U KEY",
        "git grep --not -e KEY",
        "find . -type f | xargs cat",
        "zip -r out.zip .",
        "diff -r . /elsewhere",
        "tar cf out.tar .",
        "cp -r . /elsewhere",
    ],
)
def test_whatever_may_show_a_file_that_does_not_match_has_no_patterns(look, command):
    assert {read.patterns for read in look(command).reads if read.below} == {()}
