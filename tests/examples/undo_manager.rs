#[test]
fn undoes_and_redoes() {
    let expected = "\
three edits: Final
undo: Draft
undo: Notes
redo: Draft
an edit, so nothing to redo: Second draft
undo: Draft
";
    assert_eq!(crate::run("undo_manager"), expected);
}
