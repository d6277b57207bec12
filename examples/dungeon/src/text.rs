//! Makes text from mods fit to show.

/// The most characters of one name, message or error that are shown.
const MAX_LENGTH: usize = 400;

/// The start of `text`, on one line, with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.chars().take(MAX_LENGTH).map(printable_char).collect()
}

pub fn printable_char(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        // These change the direction of the text after them.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}
