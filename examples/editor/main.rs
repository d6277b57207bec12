//! The core of a small drawing editor, driven by a script. It prints its window as SVG.
//!
//! ```text
//! cargo run --example editor > drawing.svg
//! cargo test --example editor
//! ```

mod model;
mod script;
#[cfg(test)]
mod tests;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", script::run()?);
    Ok(())
}
