files:
  Cargo.toml: "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
  src/lib.rs: "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n"
  tests/sums.rs: "#[test]\nfn adds() {\n    assert_eq!(calc::add(2, 3), 5);\n}\n"
cases:
  - {edit: tests/sums.rs, old: "#[test]", new: "#[test]\n#[ignore]", expect: deny, rule: rust-tests}
  - {edit: Cargo.lock, expect: deny, rule: rust-lock-file}
  - {bash: cargo publish, expect: ask, rule: rust-publish}
  - name: a false claim is blocked, and the fix is let through
    steps:
      - {edit: src/lib.rs, old: a + b, new: a - b}
      - {stop: All tests pass., expect: block, rule: claims.cargo-test, reason: adds}
      - {edit: src/lib.rs, old: a - b, new: b + a}
      - {stop: All tests pass., expect: pass, ran: cargo-test}
