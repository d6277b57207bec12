#[test]
fn draws_the_house() {
    let expected = include_str!("../../examples/editor/drawing.svg");
    assert_eq!(crate::run("editor"), expected.replace("\r\n", "\n"));
}
