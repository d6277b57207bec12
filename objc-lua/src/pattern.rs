//! What a search with a Lua pattern will cost.
//!
//! Lua's matcher backtracks and cannot be interrupted. So the search is first rehearsed here, where
//! its steps are counted and it can be stopped, and Lua runs only one that is known to end in time.

/// Lua's own limits, at which it reports an error.
const MAX_DEPTH: u32 = 200;
const MAX_CAPTURES: usize = 32;

/// How many steps are reported at a time.
const BATCH: u64 = 4096;

/// Why a rehearsal ended early.
enum Stop {
    /// Lua will raise an error at this point.
    Malformed,
    Refused(mlua::Error),
}

/// Where a match ends, if there is one.
type Outcome = Result<Option<usize>, Stop>;

#[derive(Clone, Copy)]
enum Capture {
    Open { start: usize },
    Closed { start: usize, end: usize },
    Position,
}

pub(crate) struct Search<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) pattern: &'a [u8],
    pub(crate) start: usize,
    /// Whether a match may begin only at `start`.
    pub(crate) is_anchored: bool,
    pub(crate) most_matches: u64,
    /// The steps that it takes to use one match.
    pub(crate) steps_per_match: u64,
}

impl Search<'_> {
    /// Takes the steps that Lua will, and tells `pay` of them as it goes.
    ///
    /// # Errors
    /// As soon as `pay` fails.
    pub(crate) fn rehearse(&self, pay: &dyn Fn(u64) -> mlua::Result<()>) -> mlua::Result<()> {
        let Self { text, pattern, .. } = *self;
        let mut matcher = Matcher { text, pattern, captures: Vec::new(), unpaid: 0, pay };
        let mut position = self.start;
        let mut last_end = None;
        let mut matches = 0;
        while position <= text.len() && matches < self.most_matches {
            matcher.captures.clear();
            match matcher.match_at(position, 0, 0) {
                Ok(Some(end)) if last_end != Some(end) => {
                    matches += 1;
                    matcher.unpaid += self.steps_per_match;
                    position = end;
                    last_end = Some(end);
                }
                Ok(_) => position += 1,
                Err(Stop::Malformed) => break,
                Err(Stop::Refused(error)) => return Err(error),
            }
            if self.is_anchored {
                break;
            }
        }
        pay(matcher.unpaid)
    }
}

/// In its methods, `at` is an index into the text and `item` one into the pattern.
struct Matcher<'a> {
    text: &'a [u8],
    pattern: &'a [u8],
    captures: Vec<Capture>,
    unpaid: u64,
    pay: &'a dyn Fn(u64) -> mlua::Result<()>,
}

impl Matcher<'_> {
    fn step(&mut self, steps: usize) -> Result<(), Stop> {
        self.unpaid += steps as u64;
        if self.unpaid >= BATCH {
            (self.pay)(std::mem::take(&mut self.unpaid)).map_err(Stop::Refused)?;
        }
        Ok(())
    }

    fn match_at(&mut self, mut at: usize, mut item: usize, depth: u32) -> Outcome {
        if depth > MAX_DEPTH {
            return Err(Stop::Malformed);
        }
        loop {
            self.step(1)?;
            let (end, next_item) = match self.pattern[item..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.text.len()).then_some(at)),
                [b'(', b')', ..] => return self.open(Capture::Position, at, item + 2, depth),
                [b'(', ..] => return self.open(Capture::Open { start: at }, at, item + 1, depth),
                [b')', ..] => return self.close(at, item + 1, depth),
                [b'%', b'b', open, close, ..] => (self.balanced(at, open, close)?, item + 4),
                [b'%', b'f', b'[', ..] => self.frontier(at, item + 2)?,
                [b'%', b'b' | b'f', ..] => return Err(Stop::Malformed),
                [b'%', digit @ b'0'..=b'9', ..] => (self.repeated_capture(at, digit)?, item + 2),
                _ => {
                    let class_end = self.class_end(item)?;
                    let fits = self.fits(at, item, class_end)?;
                    match self.pattern.get(class_end) {
                        Some(b'*' | b'?' | b'-') if !fits => (Some(at), class_end + 1),
                        _ if !fits => return Ok(None),
                        Some(b'?') => match self.match_at(at + 1, class_end + 1, depth + 1)? {
                            None => (Some(at), class_end + 1),
                            found => return Ok(found),
                        },
                        Some(b'+') => return self.longest(at + 1, item, class_end, depth),
                        Some(b'*') => return self.longest(at, item, class_end, depth),
                        Some(b'-') => return self.shortest(at, item, class_end, depth),
                        _ => (Some(at + 1), class_end),
                    }
                }
            };
            let Some(end) = end else { return Ok(None) };
            at = end;
            item = next_item;
        }
    }

    fn longest(&mut self, at: usize, item: usize, class_end: usize, depth: u32) -> Outcome {
        let mut furthest = at;
        while self.fits(furthest, item, class_end)? {
            furthest += 1;
        }
        for rest in (at..=furthest).rev() {
            if let Some(end) = self.match_at(rest, class_end + 1, depth + 1)? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    fn shortest(&mut self, mut at: usize, item: usize, class_end: usize, depth: u32) -> Outcome {
        loop {
            let found = self.match_at(at, class_end + 1, depth + 1)?;
            if found.is_some() || !self.fits(at, item, class_end)? {
                return Ok(found);
            }
            at += 1;
        }
    }

    fn open(&mut self, capture: Capture, at: usize, item: usize, depth: u32) -> Outcome {
        if self.captures.len() == MAX_CAPTURES {
            return Err(Stop::Malformed);
        }
        self.captures.push(capture);
        let found = self.match_at(at, item, depth + 1)?;
        self.captures.pop();
        Ok(found)
    }

    fn close(&mut self, at: usize, item: usize, depth: u32) -> Outcome {
        for index in (0..self.captures.len()).rev() {
            if let Capture::Open { start } = self.captures[index] {
                self.captures[index] = Capture::Closed { start, end: at };
                let found = self.match_at(at, item, depth + 1)?;
                self.captures[index] = Capture::Open { start };
                return Ok(found);
            }
        }
        Err(Stop::Malformed)
    }

    fn repeated_capture(&mut self, at: usize, digit: u8) -> Outcome {
        let index = digit.checked_sub(b'1').ok_or(Stop::Malformed)?;
        match self.captures.get(usize::from(index)) {
            Some(&Capture::Closed { start, end }) => {
                self.step((end - start) / 16)?;
                Ok(self.text[at..].starts_with(&self.text[start..end]).then(|| at + end - start))
            }
            Some(Capture::Position) => Ok(None),
            _ => Err(Stop::Malformed),
        }
    }

    fn balanced(&mut self, at: usize, open: u8, close: u8) -> Outcome {
        if self.text.get(at) != Some(&open) {
            return Ok(None);
        }
        let mut unclosed = 1;
        for index in at + 1..self.text.len() {
            self.step(1)?;
            if self.text[index] == close {
                unclosed -= 1;
            } else if self.text[index] == open {
                unclosed += 1;
            }
            if unclosed == 0 {
                return Ok(Some(index + 1));
            }
        }
        Ok(None)
    }

    /// Also gives the next item.
    fn frontier(&mut self, at: usize, item: usize) -> Result<(Option<usize>, usize), Stop> {
        let class_end = self.class_end(item)?;
        let class = &self.pattern[item..class_end];
        let before = at.checked_sub(1).map_or(0, |index| self.text[index]);
        let after = self.text.get(at).copied().unwrap_or(0);
        Ok(((!in_class(before, class) && in_class(after, class)).then_some(at), class_end))
    }

    /// The end of the character class, such as `a`, `%d` or `[^,]`, that starts at `item`.
    fn class_end(&mut self, item: usize) -> Result<usize, Stop> {
        let pattern = self.pattern;
        let after_one = |index: usize| match pattern[index..] {
            [] | [b'%'] => Err(Stop::Malformed),
            [b'%', ..] => Ok(index + 2),
            _ => Ok(index + 1),
        };
        if pattern[item] != b'[' {
            return after_one(item);
        }
        let mut end = item + 1 + usize::from(pattern.get(item + 1) == Some(&b'^'));
        loop {
            self.step(1)?;
            end = after_one(end)?;
            if pattern.get(end) == Some(&b']') {
                return Ok(end + 1);
            }
        }
    }

    fn fits(&mut self, at: usize, item: usize, class_end: usize) -> Result<bool, Stop> {
        self.step(class_end - item)?;
        Ok(self.text.get(at).is_some_and(|&byte| in_class(byte, &self.pattern[item..class_end])))
    }
}

fn in_class(byte: u8, class: &[u8]) -> bool {
    match class {
        [b'.'] => true,
        [b'%', letter] => in_named_class(byte, *letter),
        [b'[', b'^', set @ .., b']'] => !in_set(byte, set),
        [b'[', set @ .., b']'] => in_set(byte, set),
        _ => class == [byte],
    }
}

fn in_set(byte: u8, mut set: &[u8]) -> bool {
    loop {
        let (is_member, rest) = match set {
            [] => return false,
            [b'%', letter, rest @ ..] => (in_named_class(byte, *letter), rest),
            // Left over after a range that ends in `%`. Lua takes it to escape the bracket.
            [b'%'] => return byte == b']',
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [member, rest @ ..] => (*member == byte, rest),
        };
        if is_member {
            return true;
        }
        set = rest;
    }
}

fn in_named_class(byte: u8, letter: u8) -> bool {
    let is_member = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return letter == byte,
    };
    is_member != letter.is_ascii_uppercase()
}
