//! A library that is no plug-in.

#[unsafe(no_mangle)]
extern "C" fn answer() -> u32 {
    42
}
