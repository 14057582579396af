import pytest


@pytest.mark.parametrize(
    "command",
    [
        r"Set-Content tests\a.py 'x'",
        r"set-content -Value x -Encoding utf8 -LiteralPath .\tests\a.py",
        r"Add-Content -Path:tests/a.py x",
        r"'x' | Out-File -Append tests\a.py",
        r"'x' > tests\a.py",
        r"echo x 2>&1 >>'tests\a.py'",
        r"Clear-Content C:\p\tests\a.py",
        r"Remove-Item -Force tests\a.*",
        r"cd tests; del a.py",
        r'$dir = "tests"; rm "$dir\a.py"',
        r"Copy-Item new.py -Dest tests\a.py",
        r"New-Item -Force -Path tests -Name a.py",
        r"if (Test-Path tests\a.py) { Remove-Item tests\a.py }",
        r"(Get-Content tests\a.py) -replace 'a', 'b' | Set-Content tests\a.py",
        "@'\nRemove-Item new.py\n'@ | Set-Content `\n tests/a.py",
        r"& git rm tests/a.py",
    ],
)
def test_plain_cmdlets_and_redirects_write(look, spell, command):
    assert spell(look(command, "C:/p", dialect="powershell").writes) == "C:/p/tests/a.py"


@pytest.mark.parametrize(
    ("command", "written"),
    [
        (r"Remove-Item -Recurse tests", "tests/**"),
        (r"Remove-Item new.py, README.md", "README.md new.py"),
        (r"Rename-Item tests\a.py z.py", "tests/a.py tests/z.py"),
        (r"Move-Item new.py tests", "new.py tests/new.py"),
        (r"Remove-Item -WhatIf tests\a.py", ""),
        (r"Remove-Item -Recurse tests -Include *.pyc", ""),
        (r"Remove-Item $unknown", ""),
        (r"Copy-Item (Get-Thing) new.py", "new.py"),
        (r"cat -n new.py", ""),
        (r"Remove-Item Env:\NAME", ""),
        (r"New-Item -ItemType Directory tests\more", ""),
        (r"Write-Host 'rm tests\a.py > new.py' 2>$null # rm new.py", ""),
    ],
)
def test_each_cmdlet_writes_only_what_is_clear(look, spell, command, written):
    assert spell(look(command, dialect="powershell").writes) == written


def test_reading_cmdlets_read(look, spell):
    analysis = look("Get-Content .env | Select-Object -First 3", dialect="powershell")
    assert (spell(analysis.reads), analysis.read_only) == (".env", True)


@pytest.mark.parametrize(
    "command", ["[IO.File]::Delete('new.py')", "$file.Delete()", "ls | Remove-Item", "& 'x.exe'"]
)
def test_expressions_and_piped_paths_are_not_read_only(look, command):
    assert not look(command, dialect="powershell").read_only


def test_other_programs_are_runs_with_their_variables(look):
    (run,) = look("$env:HUSKY = '0'; git push -f", dialect="powershell").runs
    assert (run.program, run.args, run.env) == ("git", ("push", "-f"), ("HUSKY=0",))


def test_powershell_started_from_bash_is_followed(look, spell):
    assert spell(look("pwsh -NoProfile -Command 'Remove-Item new.py'").writes) == "new.py"
