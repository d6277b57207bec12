#[test]
fn resolves_each_accessor_once() {
    let expected = "\
resolving set_title:
resolving title
resolving author
Some(\"Emma\") by None
resolving set_author:
Some(\"Persuasion\") by Some(\"Jane Austen\")
stored: {\"author\": \"Jane Austen\", \"title\": \"Persuasion\"}
responds to `isbn`: false
";
    assert_eq!(crate::run("dynamic_properties"), expected);
}
