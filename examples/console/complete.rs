//! Tab completion, from what the live objects say about themselves.

use std::collections::BTreeSet;

use objc_core::prelude::*;
use rustyline::completion::Completer;
use rustyline::{Context, Helper, Highlighter, Hinter, Validator};

use crate::commands::COMMANDS;
use crate::names::{self, Names, Outcome};

#[derive(Helper, Highlighter, Hinter, Validator)]
pub struct Completions(pub Names);

impl Completions {
    /// What may follow the words `before`, in a word that starts with the key path `owner`.
    fn choices(&self, before: &[&str], owner: Option<&str>) -> Outcome<BTreeSet<&'static str>> {
        let Self(world) = self;
        let keyword = |method| names::keyword(&method);
        Ok(match (before, owner) {
            ([], _) => COMMANDS.iter().map(|&(name, ..)| name).collect(),
            (["call", path], _) => {
                names::methods(world.object(path)?.class()).map(keyword).collect()
            }
            (["trace" | "untrace" | "patches", path], _) => {
                names::traceable(&*world.object(path)?).map(keyword).collect()
            }
            (_, Some(owner)) => names::keys(&*world.object(owner)?),
            (_, None) => {
                let classes = Class::all().into_iter().map(Class::name);
                classes.chain(names::keys(world.root())).collect()
            }
        })
    }
}

impl Completer for Completions {
    type Candidate = &'static str;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<&'static str>)> {
        let (before, word) = line[..cursor].rsplit_once(' ').unwrap_or(("", &line[..cursor]));
        let (owner, start) =
            word.rsplit_once('.').map_or((None, word), |(owner, start)| (Some(owner), start));
        let before: Vec<_> = before.split_whitespace().collect();
        let choices = self.choices(&before, owner).unwrap_or_default();
        let fitting = choices.into_iter().filter(|choice| choice.starts_with(start));
        Ok((cursor - start.len(), fitting.collect()))
    }
}
