#[test]
fn a_load_runs_once_and_an_initialize_for_each_class() {
    let expected = "Loading\nInitializing Abstract\nInitializing Sub\n";
    assert_eq!(crate::run("load_and_initialize"), expected);
}

#[test]
fn a_category_adds_its_load_and_replaces_the_initialize() {
    let expected = "\
Loading
Category +load
Category +initialize Abstract
Category +initialize Sub
";
    assert_eq!(crate::run("load_and_initialize_category"), expected);
}
