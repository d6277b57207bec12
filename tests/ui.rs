//! What must not compile, and what the compiler then says. Each case in `ui/` makes one mistake;
//! those in `ui/soundness/` would be undefined behaviour.
//!
//! The wording in the `.stderr` files is that of one compiler, so the cases run on that one alone,
//! and a newer one fails nobody's run. With `CI` set, leaving them out is a failure.
//!
//! After changing a message, run `TRYBUILD=overwrite cargo test --test ui` and read the difference.

// There is no `pass` case, so that trybuild checks the cases in parallel and builds none. That
// finds every error in the macros' constants, since none of those is generic.
#[rustversion::attr(not(stable(1.100)), ignore = "the wording is that of Rust 1.100")]
#[test]
fn mistakes_are_refused_with_advice() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}

#[rustversion::not(stable(1.100))]
#[test]
fn ci_has_the_compiler_for_the_cases() {
    assert!(
        std::env::var_os("CI").is_none(),
        "the cases in tests/ui were not run; use Rust 1.100, or record this compiler's wording"
    );
}
