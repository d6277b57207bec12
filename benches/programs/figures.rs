//! What the variants have reported.

use std::collections::HashMap;

use crate::Result;

#[derive(Default)]
pub struct Figures {
    /// Each process's figure, by row, size and variant.
    samples: HashMap<(String, usize, &'static str), Vec<f64>>,
    /// The first result of each row at each size, and the variant that gave it.
    results: HashMap<(String, usize), (f64, &'static str)>,
}

impl Figures {
    /// Takes the lines that one process printed, and checks its results against the others'.
    pub fn record(
        &mut self,
        variant: &'static str,
        size: usize,
        lines: Vec<(String, f64)>,
    ) -> Result<()> {
        for (label, value) in lines {
            let Some(row) = label.strip_prefix("result of ") else {
                self.samples.entry((label, size, variant)).or_default().push(value);
                continue;
            };
            let first = self.results.entry((row.to_owned(), size)).or_insert((value, variant));
            let (expected, other) = *first;
            if value != expected {
                let difference = format!("{value} on {variant}, but {expected} on {other}");
                return Err(format!("`{row}` at size {size} gave {difference}").into());
            }
        }
        Ok(())
    }

    pub fn median(&self, row: &str, size: usize, variant: &'static str) -> Option<f64> {
        let mut samples = self.samples.get(&(row.to_owned(), size, variant))?.clone();
        samples.sort_by(f64::total_cmp);
        Some(samples[samples.len() / 2])
    }
}
