#[test]
fn exchanges_by_hand_and_from_a_load() {
    let expected = "\
as written: hello HELLO
exchanged: HELLO hello
exchanged again: hello HELLO
log: Hello => hello
with the category: hello
";
    assert_eq!(crate::run("swizzling"), expected);
}
