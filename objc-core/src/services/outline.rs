//! A class, described for people.

use std::fmt::{self, Display, Formatter};

use crate::{Class, Declaration, Method, Origin, PatchAction, Signature, Visibility};

impl Class {
    /// A description of this very class: its protocols, fields, properties and methods, and which
    /// category, patch or interception supplies each method.
    ///
    /// ```text
    /// class Dog: Animal <Named>  // A loyal friend.
    ///   field    tricks: Ivar<u32>
    ///   property pub tricks: u32
    ///   - pub fetch:times:(thing: &str, times: u32) -> usize  [intercepted at src/main.rs:40]
    ///   - pub growl() -> String  [category Tricks]
    /// ```
    pub fn outline(self) -> impl Display {
        Outline(self)
    }
}

struct Outline(Class);

impl Display for Outline {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let class = self.0;
        write!(f, "{} {class}", if class.is_metaclass() { "metaclass" } else { "class" })?;
        if let Some(superclass) = class.superclass() {
            write!(f, ": {superclass}")?;
        }
        let protocols: Vec<_> = class.protocols().into_iter().map(|it| it.name()).collect();
        if !protocols.is_empty() {
            write!(f, " <{}>", protocols.join(", "))?;
        }
        end_line(f, class.about().map_or("", |about| about.doc))?;

        for field in class.fields() {
            let about = field.about();
            write!(
                f,
                "  field    {}{}: {}",
                keyword(about.visibility),
                about.name,
                field.type_name()
            )?;
            end_line(f, about.doc)?;
        }
        for property in class.properties() {
            let access = if property.setter().is_some() { "" } else { "  [read-only]" };
            let visibility = keyword(property.getter().about().visibility);
            writeln!(f, "  property {visibility}{}: {}{access}", property.name(), property.ty())?;
        }
        if !class.is_metaclass() {
            write_methods(f, class.metaclass())?;
        }
        write_methods(f, class)
    }
}

/// The class's own methods, those that it declares without a body, and those that it intercepts.
fn write_methods(f: &mut Formatter<'_>, class: Class) -> fmt::Result {
    let sign = if class.is_metaclass() { '+' } else { '-' };
    let methods = class.all_methods();
    let is_listed = |method: &&Method| {
        let selector = method.selector();
        method.owner() == class
            || !class.interceptions(selector).is_empty()
            || !class.wrappers(selector).is_empty()
            || !class.patches(selector).is_empty()
    };
    for method in methods.iter().filter(is_listed) {
        write_head(f, sign, method.selector().name(), method.signature(), method.declaration())?;
        let patches = class.patches(method.selector());
        let has_patched_body = patches.iter().any(|it| it.action != PatchAction::Intercept);
        match method.origin() {
            _ if method.owner() != class => write!(f, "  [inherited from {}]", method.owner())?,
            Origin::Class => {}
            Origin::Category(category) => write!(f, "  [category {}]", category.about().name)?,
            Origin::Runtime if has_patched_body => {}
            Origin::Runtime => f.write_str("  [set at run time]")?,
        }
        for source in class.interceptions(method.selector()) {
            write!(f, "  [intercepted at {source}]")?;
        }
        for patch in patches {
            let participle = match patch.action {
                PatchAction::Intercept => "intercepted",
                PatchAction::Replace => "replaced",
                PatchAction::Add => "added",
                PatchAction::Remove => "removed",
            };
            write!(f, "  [{participle} by patch {}]", patch.patch)?;
        }
        for category in class.wrappers(method.selector()) {
            write!(f, "  [wrapped by category {}]", category.about().name)?;
        }
        end_line(f, method.declaration().map_or("", |it| it.about().doc))?;
    }
    for declared in class.declarations() {
        if methods
            .binary_search_by_key(&declared.selector_name(), |it| it.selector().name())
            .is_err()
        {
            write_head(f, sign, declared.selector_name(), declared.signature(), Some(declared))?;
            f.write_str("  [no body yet]")?;
            end_line(f, declared.about().doc)?;
        }
    }
    Ok(())
}

fn write_head(
    f: &mut Formatter<'_>,
    sign: char,
    selector: &str,
    signature: &Signature,
    declaration: Option<&Declaration>,
) -> fmt::Result {
    let visibility = keyword(declaration.map_or(Visibility::Public, |it| it.about().visibility));
    let parameters =
        signature.parameters().iter().enumerate().map(|(index, ty)| match declaration {
            Some(declaration) => format!("{}: {ty}", declaration.parameter_names()[index]),
            None => ty.to_string(),
        });
    write!(f, "  {sign} {visibility}{selector}({})", parameters.collect::<Vec<_>>().join(", "))?;
    if signature.result().is::<()>() { Ok(()) } else { write!(f, " -> {}", signature.result()) }
}

fn keyword(visibility: Visibility) -> &'static str {
    match visibility {
        Visibility::Public => "pub ",
        Visibility::Restricted => "pub(..) ",
        Visibility::Private => "",
    }
}

fn end_line(f: &mut Formatter<'_>, doc: &str) -> fmt::Result {
    if doc.is_empty() { writeln!(f) } else { writeln!(f, "  // {doc}") }
}
