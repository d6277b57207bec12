//! The model of a block's members: which functions are messages, which are hooks, and which are
//! plain Rust.

use std::{iter, mem};

use proc_macro2::{Span, TokenStream};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, FnArg, Ident, ImplItem, ImplItemConst, LitStr, Pat, Path, ReceiverKind, Signature,
    Type,
};

use super::check;
use super::syntax::{Function, Item};
use crate::attrs;
use crate::errors::Errors;
use crate::selector::Selector;
use crate::shape::Shape;
use crate::tokens::without_self;

pub(crate) const MARKERS: &[&str] = &[
    "class_method",
    "selector",
    "overrides",
    "wraps",
    "dynamic",
    "property",
    "optional",
    "load",
    "initialize",
    "init",
    "dealloc",
    "__or_else",
];

/// Where the members stand.
pub(crate) struct Setting {
    /// What `Self` means.
    pub(crate) class: TokenStream,
    pub(crate) is_category: bool,
    pub(crate) is_adoption: bool,
    pub(crate) is_protocol: bool,
}

pub(crate) enum Member {
    Message(Box<Message>),
    Hook(Hook, Box<Function>),
    /// A function that is no message.
    Plain(Box<Function>),
    /// A function whose mistakes have been reported. It stays as plain Rust, for its callers' sake.
    Broken(Box<Function>),
    Constant(Box<ImplItemConst>),
}

impl Member {
    pub(crate) fn attrs(&self) -> &Vec<Attribute> {
        match self {
            Self::Message(message) => &message.function.attrs,
            Self::Hook(_, function) | Self::Plain(function) | Self::Broken(function) => {
                &function.attrs
            }
            Self::Constant(constant) => &constant.attrs,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hook {
    Load,
    Initialize,
    Init,
    Dealloc,
}

pub(crate) struct Message {
    /// With `Self` spelled out in the signature.
    pub(crate) function: Function,
    pub(crate) markers: Markers,
    pub(crate) selector: Selector,
    pub(crate) shape: Shape,
    /// The name of each parameter after the receiver, unless it is a pattern.
    pub(crate) names: Vec<Option<Ident>>,
}

/// Each marker that a function has, by its span.
#[derive(Default)]
pub(crate) struct Markers {
    pub(crate) class_method: Option<Span>,
    pub(crate) selector: Option<LitStr>,
    pub(crate) overrides: Option<Span>,
    pub(crate) wraps: Option<Span>,
    pub(crate) dynamic: Option<Span>,
    pub(crate) property: Option<Span>,
    pub(crate) optional: Option<Span>,
    pub(crate) hook: Option<(Hook, Span)>,
    /// `#[__or_else(path)]`, which is for `objc-core` itself: if the send fails, the typed method
    /// returns `path(receiver, error)` instead of panicking.
    pub(crate) or_else: Option<Path>,
}

impl Markers {
    fn parse(attrs: &[Attribute], errors: &mut Errors) -> Self {
        let mut markers = Self::default();
        for attr in attrs.iter().filter(|attr| attrs::is_one_of(attr.path(), MARKERS)) {
            let (span, name) = (attr.path().span(), attr.path().segments[0].ident.to_string());
            let takes_argument = name == "selector" || name == "__or_else";
            if !takes_argument && attr.meta.require_path_only().is_err() {
                errors
                    .at(attr, format!("`#[{name}]` takes no arguments on a function; remove them"));
            }
            let mut hook = |hook| markers.hook.replace((hook, span)).is_some();
            let repeated = match name.as_str() {
                "load" => hook(Hook::Load),
                "initialize" => hook(Hook::Initialize),
                "init" => hook(Hook::Init),
                "dealloc" => hook(Hook::Dealloc),
                "class_method" => markers.class_method.replace(span).is_some(),
                "overrides" => markers.overrides.replace(span).is_some(),
                "wraps" => markers.wraps.replace(span).is_some(),
                "dynamic" => markers.dynamic.replace(span).is_some(),
                "property" => markers.property.replace(span).is_some(),
                "optional" => markers.optional.replace(span).is_some(),
                "__or_else" => {
                    mem::replace(&mut markers.or_else, errors.ok(attr.parse_args())).is_some()
                }
                _ => match attr.parse_args() {
                    Ok(name) => markers.selector.replace(name).is_some(),
                    Err(_) => {
                        errors.at(
                            attr,
                            "write the selector as a string: `#[selector(\"wagTail:\")]`",
                        );
                        false
                    }
                },
            };
            if repeated {
                errors.at(attr, "this function already has a marker of this kind; remove one");
            }
        }
        markers
    }

    /// The markers that only a message can have.
    pub(super) fn of_messages(&self) -> impl Iterator<Item = Span> {
        let selector = self.selector.as_ref().map(LitStr::span);
        [self.class_method, selector, self.overrides, self.dynamic, self.property, self.optional]
            .into_iter()
            .chain([self.wraps])
            .flatten()
    }
}

impl Message {
    pub(crate) fn is_class_method(&self) -> bool {
        self.markers.class_method.is_some()
    }

    /// The type of a class method's first parameter, as written.
    pub(crate) fn class_parameter(&self) -> Option<&Type> {
        match self.function.sig.inputs.first()? {
            FnArg::Typed(first) => Some(&first.ty),
            FnArg::Receiver(_) => None,
        }
    }

    /// Whether an adoption only mentions the method, which the class has from elsewhere.
    pub(crate) fn is_mention(&self) -> bool {
        self.function.body.is_none() && self.markers.dynamic.is_none()
    }

    /// The selector, with a `+` in front for a class method.
    pub(crate) fn sided_name(&self) -> String {
        format!("{}{}", if self.is_class_method() { "+" } else { "" }, self.selector.name)
    }
}

pub(crate) fn members(items: Vec<Item>, setting: &Setting, errors: &mut Errors) -> Vec<Member> {
    let mut members = Vec::new();
    for item in items {
        match item {
            Item::Function(function) => members.extend(variants(function, setting, errors)),
            Item::Field(name) => errors.at(
                name,
                "a block of methods cannot add fields; a category keeps state in an `AssociatedKey`",
            ),
            Item::Other(other) => match *other {
                ImplItem::Const(constant) if !setting.is_protocol => members.push(Member::Constant(constant.into())),
                ImplItem::Macro(call) => errors.under(&attrs::cfgs(&call.attrs), |errors| {
                    errors.at(
                        call.mac.path,
                        "methods that a macro call would add cannot be seen from here; have the \
                         macro write a whole block, attribute included",
                    );
                }),
                other => errors.at(other, "expected a method; move this item out of the block"),
            },
        }
    }
    check::duplicates(&mut members, errors);
    members
}

/// The function under each condition that decides its markers.
fn variants(function: Box<Function>, setting: &Setting, errors: &mut Errors) -> Vec<Member> {
    let Some(variants) = errors.ok(attrs::variants(function.attrs.clone(), MARKERS)) else {
        return vec![Member::Broken(function)];
    };
    let copies = iter::repeat_n(*function, variants.len());
    let check = |(attrs, function): (Vec<_>, Function)| {
        errors.under(&attrs::cfgs(&attrs), |errors| {
            member(Function { attrs, ..function }, setting, errors)
        })
    };
    variants.into_iter().zip(copies).map(check).collect()
}

fn member(function: Function, setting: &Setting, errors: &mut Errors) -> Member {
    let before = errors.count();
    let markers = Markers::parse(&function.attrs, errors);
    let is_message = function.sig.receiver().is_some() || markers.of_messages().next().is_some();
    let checked = match markers.hook {
        Some((hook, _)) => {
            check::hook(hook, &function, &markers, setting, errors);
            Some(Member::Hook(hook, function.clone().into()))
        }
        None if is_message => {
            message(&function, markers, setting, errors).map(|it| Member::Message(it.into()))
        }
        None => {
            check::plain(&function, setting, errors);
            Some(Member::Plain(function.clone().into()))
        }
    };
    checked.filter(|_| errors.count() == before).unwrap_or_else(|| Member::Broken(function.into()))
}

fn message(
    function: &Function,
    markers: Markers,
    setting: &Setting,
    errors: &mut Errors,
) -> Option<Message> {
    check::message(function, &markers, setting, errors);
    let sig = errors.ok(spell_out_self(function.sig.clone(), &setting.class))?;

    let (mut names, mut types) = (Vec::new(), Vec::new());
    for input in sig.inputs.iter().skip(1) {
        let FnArg::Typed(input) = input else { continue };
        names.push(match &*input.pat {
            Pat::Ident(binding) => Some(binding.ident.clone()),
            _ => None,
        });
        types.push((*input.ty).clone());
    }
    let receiver = match sig.receiver().map(|receiver| &receiver.kind) {
        Some(ReceiverKind::Reference(_, lifetime, _)) => lifetime.clone(),
        _ => None,
    };
    let shape = Shape::new(&sig.generics.params, receiver, types, &sig.output, errors);

    if markers.class_method.is_some() && sig.receiver().is_none() && shape.lends() {
        errors.at(
            &shape.result,
            "a class method's result cannot have an elided lifetime; write `'static`, or name the \
             lifetime of the argument that it borrows from",
        );
    }

    let selector = match &markers.selector {
        Some(name) => errors.ok(Selector::checked(name.value(), name.span()))?,
        None => Selector::of_method(&sig.ident, &names),
    };
    let has_receiver = sig.receiver().is_some() != markers.class_method.is_some();
    if has_receiver && selector.arity() != names.len() {
        let (colons, count) = (selector.arity(), names.len());
        let message = format!(
            "a selector has one colon for each argument: this has {colons}, and the method takes {count}"
        );
        errors.at_span(selector.span, message);
    }
    let Function { attrs, vis, body, .. } = function;
    Some(Message {
        function: Function { attrs: attrs.clone(), vis: vis.clone(), sig, body: body.clone() },
        markers,
        selector,
        shape,
        names,
    })
}

/// `sig` with `class` for each `Self`, so that it means the same outside its block.
fn spell_out_self(mut sig: Signature, class: &TokenStream) -> syn::Result<Signature> {
    struct FindSelf(bool);

    impl VisitMut for FindSelf {
        fn visit_path_segment_mut(&mut self, segment: &mut syn::PathSegment) {
            self.0 |= segment.ident == "Self";
            self.visit_path_arguments_mut(&mut segment.arguments);
        }
    }

    let mut found = FindSelf(false);
    found.visit_signature_mut(&mut sig);
    if found.0 { syn::parse2(without_self(&sig, class)) } else { Ok(sig) }
}
