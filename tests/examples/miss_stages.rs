#[test]
fn prints_the_stages_in_order() {
    let expected = "\
1. resolve_instance_method: Penguin could add `fly_to:speed:` now
2. forwarding_target: another object could take `fly_to:speed:`
3. forward_invocation: a handler could use [\"the pole\", 40]
4. does_not_recognize: nothing handled `fly_to:speed:`
5. the sender gets an error: Unrecognized
";
    assert_eq!(crate::run("miss_stages"), expected);
}
