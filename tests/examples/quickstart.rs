#[test]
fn prints_each_step() {
    let expected = "\
Rex: woof...
Rex fetches the ball 2 times
Fido: woof...
Dog is an animal
-[Dog fetch:times:]: the method is `fn(&str, u32) -> String`, but the message is \
`fn(&str, i32) -> String`; argument 1 must be `u32`, and is `i32`; write the suffix `u32` for a \
bare number, and otherwise convert it
Rex: grr
REX: GRR
Rex: grr
";
    assert_eq!(crate::run("quickstart"), expected);
}
