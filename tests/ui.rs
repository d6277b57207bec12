//! What must not compile, and what the compiler then says. Each case in `ui/` makes one mistake;
//! those in `ui/soundness/` would be undefined behaviour.
//!
//! The wording is that of one compiler, so the cases run on that one alone. After changing a
//! message, run `TRYBUILD=overwrite cargo test --test ui` and read the difference.

// There is no `pass` case, so that trybuild checks the cases in parallel and builds none. That
// finds every error in the macros' constants, since none of those is generic.
#[test]
fn mistakes_are_refused_with_advice() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
