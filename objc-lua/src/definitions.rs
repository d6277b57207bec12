//! The definition file for the Lua language server.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use objc_core::{Class, Method, Type, Value};

use crate::access;

const KEYWORDS: [&str; 23] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "global", "goto",
    "if", "in", "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
];

/// Prints the file for these classes.
pub(crate) struct DefinitionFile {
    classes: Vec<Class>,
    /// What each class is called in `objc`: its name, or its path if two have that name.
    keys: HashMap<Class, &'static str>,
}

impl DefinitionFile {
    pub(crate) fn new(classes: Vec<Class>) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        for class in &classes {
            *counts.entry(class.name()).or_default() += 1;
        }
        let key = |class: Class| if counts[class.name()] > 1 { class.path() } else { class.name() };
        Self { keys: classes.iter().map(|&class| (class, key(class))).collect(), classes }
    }

    fn class_type(&self, class: Class) -> Option<String> {
        let key = self.keys.get(&class)?.replace("::", ".");
        Some(key.replace(|it: char| !it.is_alphanumeric() && it != '.', "_"))
    }

    fn lua_type(&self, ty: &'static Type) -> String {
        if ty.is::<Value>() || ty.is::<Class>() {
            return "any".to_owned();
        }
        let name = ty.to_string();
        match ty.object_class() {
            Some(class) => {
                let is_optional = name.contains("Option<") || name.contains("Weak<");
                let class = self.class_type(class).unwrap_or_else(|| "any".to_owned());
                if is_optional { class + "?" } else { class }
            }
            None => self.type_named(&name),
        }
    }

    /// The Lua type for a Rust type as that prints.
    fn type_named(&self, name: &str) -> String {
        let name = name.trim().trim_start_matches('&').trim_start_matches("mut ");
        if let Some(items) = name.strip_prefix('[') {
            return self.list_of(first_argument(items));
        }
        let (outer, arguments) = name.split_once('<').unwrap_or((name, ""));
        let inner = first_argument(arguments);
        match outer {
            "()" => "nil".to_owned(),
            "bool" => "boolean".to_owned(),
            "f32" | "f64" => "number".to_owned(),
            "String" | "str" | "char" | "Sel" => "string".to_owned(),
            "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64"
            | "i128" | "isize" => "integer".to_owned(),
            "Option" | "Weak" => self.type_named(inner).trim_end_matches('?').to_owned() + "?",
            "Result" | "Id" | "Box" | "Rc" | "Arc" | "Cow" => self.type_named(inner),
            "Vec" | "VecDeque" | "HashSet" | "BTreeSet" => self.list_of(inner),
            "HashMap" | "BTreeMap" => {
                let value = first_argument(arguments.get(inner.len() + 1..).unwrap_or_default());
                format!("table<{}, {}>", self.type_named(inner), self.type_named(value))
            }
            _ => {
                let class = Class::named(outer).ok().and_then(|class| self.class_type(class));
                class.unwrap_or_else(|| "any".to_owned())
            }
        }
    }

    fn list_of(&self, item: &str) -> String {
        let item = self.type_named(item);
        if item.ends_with('?') { format!("({item})[]") } else { item + "[]" }
    }

    /// A class and its objects are one type, so that `self` has it in `function Class:name`.
    fn write_class(&self, f: &mut fmt::Formatter<'_>, class: Class) -> fmt::Result {
        let name = self.class_type(class).expect("the class is listed");
        let parent = class.superclass().and_then(|superclass| self.class_type(superclass));
        writeln!(f)?;
        write_doc(f, class.about().map_or("", |about| about.doc))?;
        match &parent {
            Some(parent) => writeln!(f, "---@class {name}: {parent}")?,
            None => writeln!(f, "---@class {name}")?,
        }

        let mut members = BTreeMap::new();
        for side in [class.metaclass(), class] {
            let methods = access::open_methods(side).into_iter();
            let methods = methods.filter(|it| parent.is_none() || it.owner() == side);
            members.extend(methods.map(|method| (method.selector().name(), method)));
        }
        let (properties, methods): (Vec<_>, Vec<_>) = members
            .into_values()
            .partition(|it| access::getter(it.class(), it.selector().name()).is_some());
        for getter in &properties {
            let key = getter.selector().name();
            let key = if is_name(key) { key.to_owned() } else { format!("[{}]", quoted(key)) };
            write_doc(f, doc_of(getter))?;
            writeln!(f, "---@field {key} {}", self.lua_type(getter.signature().result()))?;
        }

        writeln!(f, "objc{} = {{}}", index(self.keys[&class]))?;
        let table = format!("objc{}", index(self.keys[&class]));
        writeln!(f, "\n---@param properties? table\n---@return {name}")?;
        writeln!(f, "{table}.new = function(properties) end")?;
        methods.iter().try_for_each(|method| self.write_method(f, &table, &name, method))
    }

    fn write_method(
        &self,
        f: &mut fmt::Formatter<'_>,
        table: &str,
        class_type: &str,
        method: &Method,
    ) -> fmt::Result {
        writeln!(f)?;
        write_doc(f, doc_of(method))?;
        let declared = method.declaration().map_or(&[][..], |it| it.parameter_names());
        let mut parameters = Vec::new();
        for (index, ty) in method.signature().parameters().iter().enumerate() {
            let name = declared.get(index).filter(|name| is_name(name) && **name != "_");
            let name = name.map_or_else(|| format!("argument{}", index + 1), |it| it.to_string());
            writeln!(f, "---@param {name} {}", self.lua_type(ty))?;
            parameters.push(name);
        }
        let result = self.lua_type(method.signature().result());
        if result != "nil" {
            writeln!(f, "---@return {result}")?;
        }
        let name = access::lua_name(method.selector());
        if is_name(name) && !table.contains('[') {
            return writeln!(f, "function {table}:{name}({}) end", parameters.join(", "));
        }
        parameters.insert(0, "self".to_owned());
        writeln!(f, "---@param self {class_type}")?;
        writeln!(f, "{table}{} = function({}) end", index(name), parameters.join(", "))
    }
}

impl fmt::Display for DefinitionFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(include_str!("definitions.lua"))?;
        self.classes.iter().try_for_each(|&class| self.write_class(f, class))
    }
}

/// What comes before the first comma, semicolon or closing bracket that is not nested.
fn first_argument(arguments: &str) -> &str {
    let mut depth = 0;
    let end = arguments.find(|character| {
        match character {
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' if depth > 0 => depth -= 1,
            '>' | ')' | ']' | ',' | ';' => return depth == 0,
            _ => {}
        }
        false
    });
    &arguments[..end.unwrap_or(arguments.len())]
}

fn doc_of(method: &Method) -> &'static str {
    method.declaration().map_or("", |declaration| declaration.about().doc)
}

/// Writes `doc` so that it can neither end the comment nor be taken for an annotation.
fn write_doc(f: &mut fmt::Formatter<'_>, doc: &str) -> fmt::Result {
    let doc = doc.replace(char::is_control, " ");
    match doc.trim() {
        "" => Ok(()),
        doc if doc.starts_with(['@', '|']) => writeln!(f, "--- \\{doc}"),
        doc => writeln!(f, "--- {doc}"),
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        && !KEYWORDS.contains(&name)
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.escape_debug())
}

/// `.name`, or `["name"]` if Lua needs that.
fn index(name: &str) -> String {
    if is_name(name) { format!(".{name}") } else { format!("[{}]", quoted(name)) }
}
