#[test]
fn sends_from_text_and_reports_bad_names() {
    let expected = "\
212
[Thermometer to_fahrenheit: 37.5] = 99.5
[Thermometer to_fahrenheit: warm] failed: \"warm\" is not a valid `f64`: invalid float literal
[Thermometer to_kelvin: 37.5] failed: no such class method
[Termometer to_fahrenheit: 37.5] failed: no class is named \"Termometer\"; did you mean \"Thermometer\"?
";
    assert_eq!(crate::run("send_by_name"), expected);
}
