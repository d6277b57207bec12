//! The commands, which are the same for every class.

use std::collections::HashMap;

use objc_core::prelude::*;
use objc_core::{Argument, Hierarchy, Interception, Observation};

use crate::names::{self, Names, Outcome};

/// Each command's name, its arguments, and what it does.
pub const COMMANDS: &[(&str, &str, &str)] = &[
    ("classes", "", "show the classes as a tree"),
    ("graph", "", "show the classes as Graphviz text"),
    ("describe", "[OBJECT]", "show an object, a class, or the world"),
    ("call", "OBJECT METHOD [ARGUMENT...]", "call a public method"),
    ("get", "PATH", "show the value at a key path"),
    ("set", "PATH VALUE", "change the value at a key path"),
    ("watch", "PATH", "report each change to a key path"),
    ("unwatch", "PATH", "stop watching"),
    ("trace", "OBJECT METHOD", "report each call; a class stands for its instances"),
    ("untrace", "OBJECT METHOD", "stop tracing"),
    ("patches", "OBJECT METHOD", "list the patches on a method, outermost first"),
    ("help", "", "show this list"),
    ("quit", "", "leave"),
];

pub struct Console {
    names: Names,
    watches: HashMap<String, Observation>,
    traces: HashMap<(Id<Object>, Sel), Interception>,
    has_quit: bool,
}

impl Console {
    pub fn new(names: Names) -> Self {
        Self { names, watches: HashMap::new(), traces: HashMap::new(), has_quit: false }
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn run(&mut self, line: &str) -> Outcome {
        let words = shlex::split(line.trim()).ok_or("a quote or a backslash is left open")?;
        match *words.iter().map(String::as_str).collect::<Vec<_>>() {
            [] => {}
            ["classes"] => say!("{}", Hierarchy::all().to_string().trim_end()),
            ["graph"] => say!("{}", Hierarchy::all().to_graphviz().trim_end()),
            ["describe"] => print_keys(self.names.root())?,
            ["describe", path] => describe(&*self.names.object(path)?)?,
            ["call", path, method, ref arguments @ ..] => self.call(path, method, arguments)?,
            ["get", path] => say!("{:?}", self.names.value(path)?),
            ["set", path, word] => self.set(path, word)?,
            ["watch", path] => self.watch(path)?,
            ["unwatch", path] => {
                self.watches.remove(path).map(drop).ok_or(format!("`{path}` is not watched"))?;
            }
            ["trace", path, method] => self.trace(path, method)?,
            ["untrace", path, method] => self.untrace(path, method)?,
            ["patches", path, method] => print_patches(&*self.names.object(path)?, method)?,
            ["help"] => help(),
            ["quit"] => self.has_quit = true,
            [command, ..] => return Err(misuse(command).into()),
        }
        Ok(())
    }

    fn call(&self, path: &str, method: &str, words: &[&str]) -> Outcome {
        let object = self.names.object(path)?;
        let (selector, signature) = object.find_call(method, words.len())?;
        let typed = signature.parameters().iter().zip(words);
        let arguments: Outcome<Vec<_>> =
            typed.map(|(ty, word)| self.names.argument(ty, word)).collect();
        let result = object.call_by_name(selector.name(), &arguments?)?;
        if !signature.result().is::<()>() {
            say!("{result:?}");
        }
        Ok(())
    }

    fn set(&self, path: &str, word: &str) -> Outcome {
        let (object, keys) = self.names.owner(path)?;
        let value = match object.find_call(&format!("set_{keys}:"), 1) {
            Ok((_, setter)) => self.names.argument(setter.parameters()[0], word)?,
            Err(_) if let Some((key, inside)) = keys.split_once('.') => {
                let (_, getter) = object.find_call(key, 0)?;
                self.names.element(getter.result().shape_at(inside), word)?
            }
            // The object may take it as an undefined key, and otherwise says what is wrong.
            Err(_) => word.into(),
        };
        Ok(object.set_value_for_key_path(keys, value)?)
    }

    fn watch(&mut self, path: &str) -> Outcome {
        let ((start, rest), label) = (self.names.start(path)?, path.to_owned());
        let watch = start.observe_now(rest, move |change| match change.old {
            Some(old) => say!("[watch] {label}: {old:?} -> {:?}", change.new),
            None => say!("[watch] {label}: {:?}", change.new),
        })?;
        self.watches.insert(path.to_owned(), watch);
        Ok(())
    }

    fn trace(&mut self, path: &str, name: &str) -> Outcome {
        let object = self.names.object(path)?;
        let method = find_traceable(&object, name)?;
        let (selector, label) = (method.selector(), path.to_owned());
        let report = Imp::around(method.signature(), move |message| {
            let arguments: Vec<_> = message.arguments().iter().map(Argument::to_value).collect();
            say!("[trace] {label} {selector} {arguments:?}");
            let done = message.proceed();
            say!("[trace] {label} {selector} -> {:?}", done.result().to_value());
            done
        });
        let trace = match object.as_class() {
            Some(_) => method.class().intercept(selector, report)?,
            None => object.intercept(selector, report)?,
        };
        self.traces.insert((object, selector), trace);
        Ok(())
    }

    fn untrace(&mut self, path: &str, name: &str) -> Outcome {
        let object = self.names.object(path)?;
        let selector = find_traceable(&object, name)?.selector();
        let trace = self.traces.remove(&(object, selector));
        Ok(trace.map(drop).ok_or(format!("`{selector}` of `{path}` is not traced"))?)
    }
}

fn find_traceable(object: &Object, name: &str) -> Outcome<objc_core::Method> {
    let found = names::traceable(object)
        .find(|method| [method.selector().name(), names::keyword(method)].contains(&name));
    Ok(found.ok_or_else(|| format!("`{}` has no public method {name:?}", object.class()))?)
}

fn print_patches(object: &Object, name: &str) -> Outcome {
    let patches = find_traceable(object, name)?.patches();
    if patches.is_empty() {
        say!("no patch touches `{name}`");
    }
    patches.iter().for_each(|patch| say!("{patch}"));
    Ok(())
}

fn describe(object: &Object) -> Outcome {
    say!("{}", object.description());
    print_keys(object)?;
    let lineage = object.as_class().unwrap_or_else(|| object.class()).ancestry();
    // Every object has the root's methods, so they are shown only when asked for.
    for (depth, class) in lineage.enumerate() {
        if depth == 0 || class.superclass().is_some() {
            say!("{}", class.outline().to_string().trim_end());
        }
    }
    Ok(())
}

fn print_keys(object: &Object) -> Outcome {
    for key in names::keys(object) {
        say!("  {key} = {:?}", object.value_for_key(key)?);
    }
    Ok(())
}

fn help() {
    for (name, arguments, purpose) in COMMANDS {
        say!("{name:9}{arguments:29}{purpose}");
    }
    say!("An OBJECT is a key path, such as `player.weapon`, or a class, such as `Monster`.");
    say!("A VALUE may be a list or a struct, such as `[rope,map]` or `{{x:1,y:2}}`.");
    say!("Words are split as in a shell, so quote any that has a space or starts with `#`.");
}

fn misuse(command: &str) -> String {
    match COMMANDS.iter().find(|(name, ..)| *name == command) {
        Some((name, "", _)) => format!("`{name}` takes no arguments"),
        Some((name, arguments, _)) => format!("usage: {name} {arguments}"),
        None => format!("there is no command {command:?}; try `help`"),
    }
}
