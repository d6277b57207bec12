//! Turns a frame into SVG.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::Color;
use xml::escape::escape_str_pcdata;

const CELL_WIDTH: usize = 9;
const CELL_HEIGHT: usize = 18;

pub fn svg(frame: &Buffer) -> String {
    let columns = usize::from(frame.area.width);
    let width = (columns + 2) * CELL_WIDTH;
    let height = (usize::from(frame.area.height) + 1) * CELL_HEIGHT;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15">
<rect width="100%" height="100%" rx="6" fill="#16181d"/>
"##
    );
    for (row, cells) in frame.content.chunks(columns).enumerate() {
        let y = (row + 1) * CELL_HEIGHT + 4;
        let mut x = CELL_WIDTH;
        // Each word has its own place and length, so the columns line up in any font.
        for word in cells.chunk_by(|a, b| a.fg == b.fg && is_blank(a) == is_blank(b)) {
            let length = word.len() * CELL_WIDTH;
            if !is_blank(&word[0]) {
                let text: String = word.iter().map(Cell::symbol).collect();
                let text = escape_str_pcdata(&text);
                let fill = fill(word[0].fg);
                let attributes = format!(r#"x="{x}" y="{y}" textLength="{length}" fill="{fill}""#);
                writeln!(svg, "<text {attributes}>{text}</text>").unwrap();
            }
            x += length;
        }
    }
    svg + "</svg>\n"
}

fn is_blank(cell: &Cell) -> bool {
    cell.symbol() == " "
}

fn fill(color: Color) -> &'static str {
    match color {
        Color::Red => "#ff7b72",
        Color::Green => "#7ee787",
        Color::Yellow => "#f2cc60",
        Color::Blue => "#6c8ebf",
        Color::Magenta => "#e39bff",
        Color::Cyan => "#66e0e0",
        Color::DarkGray => "#7d8590",
        _ => "#e6edf3",
    }
}

#[test]
fn text_is_escaped() {
    assert!(svg(&Buffer::with_lines(["<b>&"])).contains(">&lt;b&gt;&amp;</text>"));
}
