//! The README's chart.

use std::fmt::Write;

use xml::escape::escape_str_pcdata;

/// A label, its time, and whether it is ours.
pub type Bar = (&'static str, f64, bool);

const LABELS: f64 = 190.0;
const LONGEST: f64 = 340.0;
const ROW: usize = 24;

/// A bar chart with a white background, which reads on light and dark pages alike.
pub fn svg(title: &str, bars: &[Bar]) -> String {
    let slowest = bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
    let mut body = String::new();
    for (index, (label, time, is_ours)) in bars.iter().enumerate() {
        let (top, width) = (36 + index * ROW, time / slowest * LONGEST);
        let (baseline, fill) = (top + 13, if *is_ours { "#1f6feb" } else { "#9aa4af" });
        let label = escape_str_pcdata(label);
        let _ = writeln!(
            body,
            r#"<text x="{}" y="{baseline}" text-anchor="end">{label}</text><rect x="{LABELS}" y="{top}" width="{width:.0}" height="17" fill="{fill}"/><text x="{:.0}" y="{baseline}">{time:.2}</text>"#,
            LABELS - 8.0,
            LABELS + width + 6.0,
        );
    }
    let height = 42 + bars.len() * ROW;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="590" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="12" y="22" font-weight="bold">{title}</text>
{body}</svg>
"#
    )
}
