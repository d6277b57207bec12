//! The rules for a block's functions, one small function each.

use std::collections::HashSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::{FnArg, Ident, ReceiverKind, ReturnType, Safety};

use super::method::{Hook, Markers, Member, Setting};
use super::syntax::Function;
use crate::attrs;
use crate::errors::Errors;

pub(super) fn message(
    function: &Function,
    markers: &Markers,
    setting: &Setting,
    errors: &mut Errors,
) {
    qualifiers(function, errors);
    if markers.class_method.is_some() {
        class_receiver(function, errors);
    } else {
        instance_receiver(function, errors);
    }
    parameters(function, errors);
    body(function, markers, setting, errors);
    placement(markers, setting, errors);
    property(function, markers, errors);
    wrapper(markers, setting, errors);
    if let Some(body) = &function.body {
        recursion(body.stream(), &function.sig.ident, &setting.class, errors);
    }
}

fn qualifiers(function: &Function, errors: &mut Errors) {
    let sig = &function.sig;
    if let Some(token) = sig.asyncness {
        errors.at(token, "a message cannot be `async`; return `Pin<Box<dyn Future<Output = T> + Send + '_>>`, or move the function to a plain `impl` block");
    }
    if let Some(token) = sig.constness {
        errors.at(token, "a message is looked up at run time, so it cannot be `const`; move the function to a plain `impl` block");
    }
    if let Safety::Unsafe(token) = sig.safety {
        errors.at(token, "safe code can send any message, so it cannot be `unsafe`; move the function to a plain `impl` block");
    }
    if let Some(abi) = &sig.abi {
        errors.at(
            abi,
            "a message has Rust's calling convention; move the function to a plain `impl` block",
        );
    }
    if let Some(clause) = &sig.generics.where_clause {
        errors.at(
            clause,
            "a message cannot have a `where` clause; move the function to a plain `impl` block",
        );
    }
    for attr in function
        .attrs
        .iter()
        .filter(|attr| attrs::holds(&attr.meta, &["track_caller", "target_feature"]))
    {
        errors.at(attr, "a message is called through a pointer, which this attribute does not survive; put it on a plain function that sends the message");
    }
}

fn instance_receiver(function: &Function, errors: &mut Errors) {
    let Some(receiver) = function.sig.receiver() else {
        return errors.at(&function.sig.ident, "a method needs `&self`; for a class method, add `#[class_method]` and take `class: Class` first");
    };
    match receiver.kind {
        ReceiverKind::Reference(_, _, None) => {}
        ReceiverKind::Reference(..) => errors.at(
            receiver,
            "methods take `&self`, because a message may lead back to its sender; put what changes in an `Ivar`",
        ),
        _ => errors.at(receiver, "methods take `&self`; call `self.to_id()` inside to get a handle"),
    }
}

fn class_receiver(function: &Function, errors: &mut Errors) {
    let advice = "a class method takes the receiving class first: `class: Class`";
    match function.sig.inputs.first() {
        Some(FnArg::Typed(_)) => {}
        Some(receiver) => errors.at(receiver, advice),
        None => errors.at(&function.sig.ident, advice),
    }
}

fn parameters(function: &Function, errors: &mut Errors) {
    let attrs = function.sig.inputs.iter().flat_map(|input| match input {
        FnArg::Typed(input) => &input.attrs,
        FnArg::Receiver(input) => &input.attrs,
    });
    for attr in attrs.filter(|attr| attrs::holds(&attr.meta, &["cfg"])) {
        errors.at(attr, "a parameter is part of the selector, so it cannot be conditional; put the `cfg` on the method");
    }
}

fn body(function: &Function, markers: &Markers, setting: &Setting, errors: &mut Errors) {
    match &function.body {
        Some(body) if setting.is_protocol => errors.at(body, "a protocol's method has no body; end it with `;`, and mark it `#[optional]` if classes may leave it out"),
        Some(body) if markers.dynamic.is_some() => errors.at(body, "a `#[dynamic]` method gets its body at run time; end it with `;`"),
        None if !(setting.is_protocol || setting.is_adoption || markers.dynamic.is_some()) => {
            errors.at(&function.sig.ident, "this method needs a body, or `#[dynamic]` if it gets one at run time");
        }
        _ => {}
    }
}

fn placement(markers: &Markers, setting: &Setting, errors: &mut Errors) {
    if let Some(span) = markers.optional.filter(|_| !setting.is_protocol) {
        errors
            .at_span(span, "`#[optional]` belongs in the `#[objc_protocol]` trait; remove it here");
    }
    for span in
        [markers.overrides, markers.dynamic].into_iter().flatten().filter(|_| setting.is_protocol)
    {
        errors.at_span(span, "this marker belongs on a class's method, not on a protocol's");
    }
}

fn wrapper(markers: &Markers, setting: &Setting, errors: &mut Errors) {
    let Some(span) = markers.wraps else { return };
    if !setting.is_category || setting.is_adoption {
        errors.at_span(span, "`#[wraps]` belongs in an `#[objc_category]` that adopts no protocol; a subclass calls the method that it overrides with `msg_send![super(self), ...]`");
    }
    for span in [markers.overrides, markers.dynamic, markers.property].into_iter().flatten() {
        errors.at_span(span, "a `#[wraps]` method declares and replaces nothing, so this marker does not apply; remove one of the two");
    }
}

fn property(function: &Function, markers: &Markers, errors: &mut Errors) {
    let is_getter =
        function.sig.inputs.len() <= 1 && !matches!(function.sig.output, ReturnType::Default);
    if let Some(span) = markers.property.filter(|_| !is_getter) {
        errors.at_span(span, "`#[property]` marks a getter, which takes no arguments and returns a value; its setter needs no marker");
    }
}

/// Finds `self.base.name(` and `Superclass::name(self`, which look like calls to the superclass's
/// body and are messages to `self`.
fn recursion(body: TokenStream, name: &Ident, class: &TokenStream, errors: &mut Errors) {
    let own = class.clone().into_iter().last().map(|token| token.to_string());
    let tokens: Vec<_> = body.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        recursion(group.stream(), name, class, errors);
        let [before @ .., TokenTree::Ident(called)] = &tokens[..at] else { continue };
        if called.unraw() != name.unraw() || group.delimiter() != Delimiter::Parenthesis {
            continue;
        }
        let words: Vec<_> = before.iter().rev().take(64).map(ToString::to_string).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let through_base = {
            let hops = words.chunks(2).take_while(|pair| *pair == [".", "base"]).count();
            hops > 0 && words[hops * 2..].starts_with(&[".", "self"])
        };
        let through_path = {
            let first: Vec<_> =
                group.stream().into_iter().take(2).map(|token| token.to_string()).collect();
            let is_class = |word: &str| {
                word.starts_with(char::is_uppercase)
                    && word != "Self"
                    && Some(word) != own.as_deref()
            };
            (first == ["self"] || first == ["self", ","])
                && matches!(words[..], [":", ":", word, ..] if is_class(word))
        };
        if through_base || through_path {
            let other = if through_path {
                "; for a function that is no message, pass `&*self`"
            } else {
                ""
            };
            errors.at(
                called,
                format!("this sends `{name}` to `self` again, and would never end; to call the superclass's method, write `msg_send![super(self), ...]`{other}"),
            );
        }
    }
}

pub(super) fn hook(
    hook: Hook,
    function: &Function,
    markers: &Markers,
    setting: &Setting,
    errors: &mut Errors,
) {
    let sig = &function.sig;
    for span in markers.of_messages() {
        errors.at_span(
            span,
            "a hook is called by the runtime and is no message, so this marker does not apply",
        );
    }
    if setting.is_protocol {
        return errors.at(&sig.ident, "a protocol cannot have hooks; put this one in the class");
    }
    let is_instance = matches!(hook, Hook::Init | Hook::Dealloc);
    if is_instance && setting.is_category {
        errors.at(&sig.ident, "a category cannot have `#[init]` or `#[dealloc]`; an associated value is dropped with its object");
    }
    let (fits, form) = match sig.receiver().map(|receiver| &receiver.kind) {
        kind if is_instance => (
            matches!(kind, Some(ReceiverKind::Reference(_, None, None))) && sig.inputs.len() == 1,
            "`fn name(&self)`",
        ),
        kind => (kind.is_none() && sig.inputs.len() <= 1, "`fn name()` or `fn name(class: Class)`"),
    };
    let is_plain = sig.generics.params.is_empty()
        && sig.asyncness.is_none()
        && matches!(sig.safety, Safety::Default);
    if !(fits && is_plain && matches!(sig.output, ReturnType::Default) && function.body.is_some()) {
        errors.at(sig, format!("this hook must be {form}, with a body and no result"));
    }
}

pub(super) fn plain(function: &Function, setting: &Setting, errors: &mut Errors) {
    if setting.is_protocol || setting.is_adoption || function.body.is_none() {
        instance_receiver(function, errors);
    }
}

/// Reports the second of two methods with one name or selector, unless a `cfg` may keep them apart.
pub(super) fn duplicates(members: &mut Vec<Member>, errors: &mut Errors) {
    let (mut names, mut selectors) = (HashSet::new(), HashSet::new());
    members.retain_mut(|member| {
        let Member::Message(message) = member else { return true };
        let (cfgs, name, selector) =
            (message.cfgs(), &message.function.sig.ident, &message.selector);
        let is_new = names.insert((name.unraw(), cfgs.to_string()));
        if !is_new {
            let advice =
                "rename one, and give it a `#[selector(\"...\")]` if its selector must stay";
            errors.under(&cfgs, |errors| {
                errors
                    .at(name, format!("this block already has a method named `{name}`; {advice}"));
            });
        } else if !selectors.insert((message.sided_name(), cfgs.to_string())) {
            let text = format!(
                "this block already has a method with the selector `{}`; change one",
                selector.name
            );
            errors.under(&cfgs, |errors| errors.at_span(selector.span, text));
            *member = Member::Broken(message.function.clone().into());
        }
        is_new
    });
}
