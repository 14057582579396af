import pytest

A = "tests/a.py"
SPELLINGS = r"""
echo x > tests/a.py
echo x >>tests/a.py
echo x >| tests/a.py
echo x &> tests/a.py
echo x >& tests/a.py
ls 2> tests/a.py
> tests/a.py
x=1 > tests/a.py
exec 3> tests/a.py
{ echo a; echo b; } > tests/a.py
for i in 1 2; do echo $i; done > tests/a.py
rm 2>/dev/null tests/a.py
rm "tests"/'a'.p\y
rm $'tests/\x61.py'
rm $"tests/a.py"
rm tests/a.*
rm t*/[a].py
rm tests/[^b-z].py
rm -- ./tests//a.py
rm src/../tests/a.py
\rm tests/a.py
/bin/rm tests/a.py
d=tests; n=a; rm $d/$n.py
d=tests n=$d/a.py; rm "${n}"
export F=tests/a.py; sh -c 'rm $F'
F=tests/a.py bash -c 'rm "$F"'
cmd="rm -f"; $cmd tests/a.py
files=(tests/a.py); rm "${files[@]}"
set -- tests/a.py; rm "$1"
drop() { rm "$@"; }; drop tests/a.py
rm $PWD/tests/a.py
rm "$(pwd)/tests/a.py"
cd src && rm "$(git rev-parse --show-toplevel)/tests/a.py"
rm `echo tests/a.py`
cd tests && rm a.py
cd tests; cd deep; cd ..; rm a.py
cd tests && echo x > a.py
cd tests || exit 1; rm a.py
(cd src); rm tests/a.py
cd src | cat; rm tests/a.py
cd src & rm tests/a.py
echo $(cd src); rm tests/a.py
sh -c 'cd src'; rm tests/a.py
cd src; cd -; rm tests/a.py
pushd src; popd; rm tests/a.py
cd nowhere; rm tests/a.py
{ cd tests; }; rm a.py
eval cd tests; rm a.py
cd $UNSET && rm /p/tests/a.py
env -C tests rm a.py
echo "$(rm tests/a.py)"
echo `true` `rm tests/a.py`
echo ${x:-$(rm tests/a.py)}
[[ -n $(rm tests/a.py) ]]
diff <(rm tests/a.py) new.py
echo x > >(tee tests/a.py)
if true; then rm tests/a.py; fi
case x in x) rm tests/a.py;; esac
while true; do rm tests/a.py; done
for ((i=0; i<1; i++)); do rm tests/a.py; done
for f in tests/a*; do rm "$f"; done
for f in tests/a.py /dev/null; do [ -f "$f" ] && rm "$f"; done
for i in 1 2; do [ $i = 2 ] && rm tests/a.py; done
echo == && rm tests/a.py
time { rm tests/a.py; }
time (rm tests/a.py)
! rm tests/a.py
trap 'rm tests/a.py' EXIT
bash -euo pipefail -c 'rm tests/a.py'
bash -lc "rm tests/a.py $UNSET"
sh -c 'rm "$1"' _ tests/a.py
eval "rm tests/a.py"
echo 'rm tests/a.py' | sh
bash <<< 'rm tests/a.py'
sudo -u me env A=1 timeout -s 9 5 nice -n 3 rm tests/a.py
uv run --with x rm tests/a.py
uv --directory tests run rm a.py
npx -y rimraf tests/a.py
command rm tests/a.py
echo tests/a.py | xargs rm
printf '%s\n' a | xargs -I{} rm tests/{}.py
ls tests/a* | xargs -n 1 rm
echo tests/a.py | while read -r f; do rm "$f"; done
sed -i s/a/b/ tests/a.py
sed -i '' -e s/a/b/ tests/a.py
sed -Ei.bak s/a/b/ tests/a.py
sed --in-place=.bak --expression=p tests/a.py
sed s/a/b/ tests/a.py -i
perl -pi -e s/a/b/ tests/a.py
perl -0777 -i.bak -pe s/a/b/ tests/a.py
perl -0pi -e s/a/b/ tests/a.py
awk -i inplace 1 tests/a.py
yq -i .a=1 tests/a.py
echo x | tee -a tests/a.py
cp new.py tests/a.py
cp /tmp/a.py tests
cp -t tests /tmp/a.py
cp --target-directory=tests /tmp/a.py
install -m 644 new.py tests/a.py
rsync -av /tmp/a.py tests/
ln -sf /dev/null tests/a.py
dd if=/dev/zero of=tests/a.py
truncate -s 0 tests/a.py
sort -o tests/a.py new.py
uniq new.py tests/a.py
curl -sSLo tests/a.py example.com
patch tests/a.py fix.diff
unlink tests/a.py
find tests/a.py -delete
find tests -maxdepth 1 -name 'a*' -exec rm {} +
git rm -f tests/a.py
git -C tests checkout -- a.py
git checkout tests/a.py
git checkout HEAD~1 tests/a.py
git restore -s HEAD~1 tests/a.py
git restore -SW tests/a.py
cd src && git restore :/tests/a.py
grep -c a$ new.py; rm tests/a.py
cat 3<>new.py; rm tests/a.py
echo é; rm tests/a.py
""".strip().split("\n")
ON_SEVERAL_LINES = [
    "cat > tests/a.py <<EOF\nx\nEOF",
    "cat <<'EOF' > tests/a.py\nrm tests/b.py\nEOF",
    "cat <<EOF; rm tests/a.py\nx\nEOF",
    "cat <<EOF &\nx\nEOF\nrm tests/a.py",
    "cat <<A <<B\nrm tests/b.py\nA\nrm tests/b.py\nB\nrm tests/a.py",
    "cat <<EOF\nEOFX\nrm tests/b.py\n EOF\nEOF\nrm tests/a.py",
    "cat <<-EOF\n\trm tests/b.py\n\tEOF\nrm tests/a.py",
    "cat <<EOF\n  it's $(rm tests/a.py)\nEOF",
    "cat <<EOF\n`rm tests/a.py` \\`rm tests/b.py\\`\nEOF",
    "bash <<EOF\nrm tests/a.py\nEOF",
    "cat <<'EOF' | sh\nrm tests/a.py\nEOF",
    "echo $((1 << 2)) '<<A' \"<<B\" # <<C\nrm tests/a.py",
    "ls | sort | head\nrm tests/a.py 2>/dev/null",
    "ls | sort | head # top\n\ncd tests && rm a.py",
    "echo a ==\nrm tests/a.py",
    "ls\n\\rm tests/a.py",
    "rm tests/\\\na.py",
    "rm \\\n  tests/a.py",
    "rm tests/a.py\necho 'unclosed",
    "git apply <<'E'\n--- a/tests/a.py\n+++ b/tests/a.py\n@@ -1 +1 @@\n-a\n+b\nE",
    "patch -p0 <<'E'\n--- tests/a.py\n+++ tests/a.py\n@@ -1 +1 @@\n-a\n+b\nE",
]
HARMLESS = r"""
cat tests/a.py
pytest tests/a.py 2>&1 >/dev/null
echo rm tests/a.py '> tests/a.py' \> tests/a.py
echo '$(rm tests/a.py)' "\$(rm tests/a.py)"
git commit -m 'rm tests/a.py'
true # ; rm tests/a.py
[[ a > tests/a.py ]]
echo $((1 > 2)) >&2 2>&-
git add tests/a.py
git reset HEAD tests/a.py
git restore --staged tests/a.py
git rm --cached tests/a.py
git rm -n tests/a.py
git checkout tests
git checkout -b tests/a.py
git checkout -p tests/a.py
git restore . ':!tests'
touch tests/a.py
touch -c tests/missing.py
chmod +x tests/a.py
mkdir -p tests/more
rm tests
rm --help
cp -n new.py tests/a.py
cp src tests
ln -s new.py tests/a.py
rsync -an src/ tests/
sed -n 1p tests/a.py
sed -e -i tests/a.py
perl -ne print tests/a.py
perl -Mstrict script.pl -i tests/a.py
find tests -name '*.py' -mtime +9 -delete
find . -name __pycache__ -type d -exec rm -r {} +
find . -name '*.py' -exec grep -q x {} \; -delete
find tests -name '*.py' | grep old | xargs rm
python -c 'open("tests/a.py", "w")'
./rm tests/a.py
bash script.sh tests/a.py
bash -n -c 'rm tests/a.py'
command -v rm tests/a.py
rm $UNSET tests/$UNSET "$(mktemp)"
f=tests/a.py; read f; rm $f
f=tests/a.py sh -c true; rm $f
f=tests/a.py; sh -c 'rm $f'
(f=tests/a.py); rm $f
f=tests/a.py; if [ -n "$x" ]; then f=/dev/null; fi; rm $f
cd "$(mktemp -d)" && rm tests/a.py
if [ -n "$x" ]; then cd src; fi; rm tests/a.py
drop() { rm tests/a.py; }
for f in tests/*.py; do [[ $f == */a.py ]] && continue; rm "$f"; done
for f in *.md *.py; do case $f in *.tmp) rm "$f";; esac; done
rm tests/a.py 'unclosed
""".strip().split("\n")


@pytest.mark.parametrize("command", SPELLINGS + ON_SEVERAL_LINES)
def test_every_spelling_of_a_change_names_that_file_alone(look, spell, command):
    assert spell(look(command).writes) == A


@pytest.mark.parametrize(
    "command",
    [
        *HARMLESS,
        "cat <<'EOF'\n$(rm tests/a.py)\nEOF",
        "python - <<EOF\nrm tests/a.py\nEOF",
        "git commit -m \"$(cat <<'EOF'\nIt's (not) rm tests/a.py )\nEOF\n)\"",
        "cat <<EOF\nrm tests/a.py",
    ],
)
def test_mentions_and_what_cannot_be_known_write_nothing(look, command):
    analysis = look(command)
    assert (analysis.writes, analysis.refusal) == ((), "")


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("rm -rf tests", "tests/**"),
        ("rm -r .", "**"),
        ("touch x; cd missing; rm new.py", "new.py x"),
        ("make; cd missing; rm new.py", "missing/new.py"),
        ("rm tests/*", "tests/a.py tests/b.py tests/data.txt"),
        ("rm 'tests/*'", "tests/*"),
        ("rm tests/{a,b}.py", "tests/a.py tests/b.py"),
        ("touch f{08..10} '{a,b}'", "f08 f09 f10 {a,b}"),
        (r"touch a\ b", "a b"),
        ("rm ~/x '~/y'", "/home/u/x ~/y"),
        ("mv tests/a.py src", "src/a.py tests/a.py"),
        ("git mv tests/deep old", "old/c.py tests/deep/**"),
        ("cp -r src/tests .", "tests/x.py"),
        ("cp -r src/. tests", "tests/app.py tests/tests/x.py"),
        ("cp -r tests/deep /tmp/copy", "/tmp/copy/c.py"),
        ("mkdir out && cp new.py out", "out/new.py"),
        ("rsync -a src/tests tests", "tests/tests/x.py"),
        ("rsync -a --delete src/tests/ tests/deep", "tests/deep/c.py tests/deep/x.py"),
        ("ln -s ../new.py tests", "tests/new.py"),
        ("find tests -delete", "tests/**"),
        ("find . -name '*.pyc' -delete", "**/*.pyc"),
        (r"find . \( -name a -o -name b \) -delete", "**/a/b"),
        ("find tests -type f -name '*.py' -exec sed -i s/a/b/ {} +", "tests/**/*.py"),
        ("find tests -name '*.py' -print0 | xargs -0 rm", "tests/**/*.py"),
        ('for f in $(find tests -name "*.py"); do : > "$f"; done', "tests/**/*.py"),
        ("git checkout .", "**"),
        ("git rm 'tests/*.py'", "tests/**/*.py"),
        ("tar czf out.tgz tests", "out.tgz"),
    ],
)
def test_folders_globs_and_copies_name_their_targets(look, spell, command, written):
    assert spell(look(command).writes) == written


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("echo > new.py", "replace"),
        ("echo >> new.py", "append"),
        ("tee --append new.py", "append"),
        ("sed -i p new.py", "edit"),
        ("rm new.py", "delete"),
        ("git restore new.py", "revert"),
    ],
)
def test_a_write_says_what_kind_it_is(look, command, kind):
    assert [write.kind for write in look(command).writes] == [kind]


@pytest.mark.parametrize(
    "path", ["tests/a.py", r"'tests\a.py'", "/c/p/tests/a.py", "C:/p/tests/a.py"]
)
def test_windows_paths_come_out_with_a_drive_and_slashes(look, spell, path):
    assert spell(look(f"rm {path}", "C:/p").writes) == "C:/p/tests/a.py"
