//! The types of a message as they were written, and the constants that describe them.
//!
//! Soundness rests on one judgement that is made here: whether named lifetimes link the types to
//! each other. Everything else about a type is left to the compiler.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BoundLifetimes, GenericParam, Lifetime, ReturnType, Type};

use crate::errors::Errors;
use crate::paths::{generated, local};
use crate::tokens::{argument_of, bare, map_idents, mentions, unraw_eq};

/// Mirrors `objc_core::limits::MAX_ARGUMENTS`.
pub(crate) const MAX_ARGUMENTS: usize = 32;

/// The names of the primitive types.
const PRIMITIVES: &[&str] = &[
    "bool", "char", "str", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
    "u32", "u64", "u128", "usize",
];

/// The other types whose operations `objc-core` knows. A wrong guess from the name costs only those.
const BUILT_IN: &[&str] = &["String", "Sel", "Class", "Id"];

#[derive(Clone)]
pub(crate) struct Shape {
    /// The named lifetimes, the receiver's included.
    pub(crate) lifetimes: Vec<Lifetime>,
    /// The receiver's lifetime, if it has a name.
    pub(crate) receiver: Option<Lifetime>,
    pub(crate) parameters: Vec<Type>,
    pub(crate) result: Type,
}

impl Shape {
    /// Checks that the types can be a message's.
    pub(crate) fn new<'a>(
        generics: impl IntoIterator<Item = &'a GenericParam>,
        receiver: Option<Lifetime>,
        parameters: Vec<Type>,
        result: &ReturnType,
        errors: &mut Errors,
    ) -> Self {
        let mut lifetimes = Vec::new();
        for parameter in generics {
            match parameter {
                GenericParam::Lifetime(it) if it.bounds.is_empty() => {
                    lifetimes.push(it.lifetime.clone())
                }
                GenericParam::Lifetime(it) => {
                    errors.at(
                        &it.bounds,
                        "a message's lifetimes cannot have bounds; use one lifetime for both",
                    );
                }
                _ => errors.at(
                    parameter,
                    "a message cannot be generic; take a concrete type or `&dyn Trait`, or move \
                     the function to a plain `impl` block",
                ),
            }
        }
        let result = match result {
            ReturnType::Default => Type::Tuple(syn::TypeTuple {
                attrs: Vec::new(),
                paren_token: Default::default(),
                elems: Default::default(),
            }),
            ReturnType::Type(_, ty) => (**ty).clone(),
        };
        let receiver = receiver.filter(|lifetime| lifetime.ident != "_");
        let mut shape = Self { lifetimes, receiver, parameters, result };
        shape.check(errors);
        shape
    }

    pub(crate) fn binder(bound: Option<&BoundLifetimes>) -> impl Iterator<Item = &GenericParam> {
        bound.into_iter().flat_map(|bound| &bound.lifetimes)
    }

    fn check(&mut self, errors: &mut Errors) {
        if let Some(extra) = self.parameters.get(MAX_ARGUMENTS) {
            errors.at(
                extra,
                format!("a message has at most {MAX_ARGUMENTS} arguments; pass a struct"),
            );
        }
        if let Some(receiver) = self.receiver.as_ref().filter(|it| !self.lifetimes.contains(it)) {
            errors.at(receiver, "a message goes to an object of any lifetime; remove this one");
        }
        for lifetime in &self.lifetimes {
            let is_input = self.receiver.as_ref() == Some(lifetime) || self.uses(lifetime) > 0;
            if !is_input && mentions(self.result.to_token_stream(), lifetime) > 0 {
                errors.at(
                    lifetime,
                    "this lifetime is in no argument; write `'static` in the result instead",
                );
            }
        }
        for ty in self.parameters.iter_mut().chain([&mut self.result]) {
            Unnameable(errors).visit_type_mut(ty);
        }
    }

    /// How often `lifetime` stands in the parameters.
    fn uses(&self, lifetime: &Lifetime) -> usize {
        self.parameters.iter().map(|ty| mentions(ty.to_token_stream(), lifetime)).sum()
    }

    /// Whether the named lifetimes say more than elided ones could.
    pub(crate) fn is_linked(&self) -> bool {
        self.lifetimes.iter().any(|lifetime| match self.uses(lifetime) {
            0 => false,
            1 => {
                self.receiver.as_ref() == Some(lifetime)
                    || mentions(self.result.to_token_stream(), lifetime) > 0
            }
            _ => true,
        })
    }

    /// The receiver's lifetime, the other named ones, and the result with its elided ones filled in.
    pub(crate) fn explicit(&self) -> (Lifetime, Vec<&Lifetime>, Type) {
        let receiver = self
            .receiver
            .clone()
            .unwrap_or_else(|| Lifetime::new("'__receiver", Span::call_site()));
        let others = self.lifetimes.iter().filter(|&it| *it != receiver).collect();
        let mut result = self.result.clone();
        Elided(&receiver).visit_type_mut(&mut result);
        (receiver, others, result)
    }

    /// `ty` for use in an expression, where elided lifetimes are inferred to be `'static` too.
    pub(crate) fn erased(&self, ty: &Type) -> TokenStream {
        if self.lifetimes.is_empty() {
            return ty.to_token_stream();
        }
        map_idents(ty.to_token_stream(), &|ident, is_lifetime| {
            let is_named =
                is_lifetime && self.lifetimes.iter().any(|it| unraw_eq(&it.ident, ident));
            is_named.then(|| Ident::new("static", ident.span()).into_token_stream())
        })
    }

    /// Whether `ty` is a reference that the method cannot keep. A lifetime from outside the
    /// signature can only be `'static`, and a linked one may lead into another argument.
    fn is_short_reference(&self, ty: &Type) -> bool {
        let Type::Reference(reference) = bare(ty) else { return false };
        reference.lifetime.as_ref().is_none_or(|lifetime| {
            lifetime.ident == "_" || self.lifetimes.contains(lifetime) && !self.is_linked()
        })
    }

    /// Whether the result is seen to borrow from the receiver.
    pub(crate) fn lends(&self) -> bool {
        let (receiver, _, result) = self.explicit();
        mentions(result.into_token_stream(), &receiver) > 0
    }

    fn kind(&self, private: &TokenStream, ty: &Type) -> TokenStream {
        let named = self.lifetimes.iter().filter(|it| mentions(ty.to_token_stream(), it) > 0);
        let erased = self.erased(ty);
        let kind = if self.is_short_reference(ty) { quote!(Lent) } else { quote!(Written) };
        let binder = (!self.lifetimes.is_empty()).then(|| quote!(for<#(#named),*>));
        quote!(#private::#kind<#binder fn(#ty), #erased>)
    }

    /// The `&'static Signature`, as an expression that needs an `unsafe` block.
    pub(crate) fn signature(&self, private: &TokenStream) -> TokenStream {
        let kinds = self.parameters.iter().map(|ty| self.kind(private, ty));
        let kinds = kinds.fold(quote!(()), |before, kind| quote!((#before, #kind)));
        let result = self.kind(private, &self.result);
        if !self.is_linked() {
            return quote!(#private::signature::<#kinds, #result>());
        }
        let whole = self.whole();
        quote!(#private::linked_signature::<#kinds, #result, #whole>())
    }

    /// The signature as one function type, with `&()` for the receiver.
    pub(crate) fn whole(&self) -> TokenStream {
        let ((receiver, others, result), parameters) = (self.explicit(), &self.parameters);
        quote!(for<#receiver, #(#others),*> fn(&#receiver (), #(#parameters),*) -> #result)
    }

    /// A statement that compiles only if the result's type is valid for a short-lived receiver.
    ///
    /// A type such as `&'static &'a ()` lets the body assume that `'a` is `'static`, and a sender
    /// that discards the result never proves that. Linked lifetimes take an exact signature, whose
    /// sender does.
    pub(crate) fn receiver_check(&self, private: &TokenStream) -> Option<TokenStream> {
        let (receiver, _, result) = self.explicit();
        let short = local("receiver");
        let is_unit = matches!(bare(&result), Type::Tuple(tuple) if tuple.elems.is_empty());
        let call = quote_spanned!(generated(result.span())=> (&#short));
        (!is_unit && !self.is_linked()).then(|| {
            quote!({
                let #short = ();
                #private::returns_for_any_receiver::<for<#receiver> fn(&#receiver ()) -> #result, _> #call;
            })
        })
    }

    /// The type of the `TypedMessage`, in a function whose elision gives the result its lifetimes.
    pub(crate) fn typed_message_type(
        &self,
        private: &TokenStream,
        receiver: impl ToTokens,
    ) -> TokenStream {
        let Self { parameters, result, .. } = self;
        quote!(#private::TypedMessage<#receiver, fn((#(#parameters,)*)), #result>)
    }

    /// The names of the primitives in the types, if each type is `()`, a primitive or a reference to
    /// one, and no lifetime is named.
    pub(crate) fn primitives(&self) -> Option<Vec<String>> {
        let mut names = Vec::new();
        for ty in self.parameters.iter().chain([&self.result]) {
            let referent = match bare(ty) {
                Type::Reference(reference) => bare(&reference.elem),
                other => other,
            };
            match referent {
                Type::Tuple(tuple) if tuple.elems.is_empty() => {}
                Type::Path(ty) if ty.qself.is_none() => {
                    names.push(ty.path.get_ident()?.to_string())
                }
                _ => return None,
            }
        }
        let are_primitives = names.iter().all(|name| PRIMITIVES.contains(&name.as_str()));
        (are_primitives && self.lifetimes.is_empty()).then_some(names)
    }

    /// Adds each type whose operations are worth asking about, once.
    pub(crate) fn collect_probed(&self, probed: &mut Vec<TokenStream>) {
        for mut ty in self.parameters.iter().chain([&self.result]) {
            loop {
                while let Type::Reference(reference) = bare(ty) {
                    ty = &reference.elem;
                }
                if !is_built_in(ty) {
                    let erased = self.erased(ty);
                    let text = erased.to_string();
                    if !probed.iter().any(|known| known.to_string() == text) {
                        probed.push(erased);
                    }
                }
                let Some(inner) = argument_of("Option", ty) else { break };
                ty = inner;
            }
        }
    }
}

fn is_built_in(ty: &Type) -> bool {
    match bare(ty) {
        Type::Path(ty) => ty
            .path
            .segments
            .last()
            .map(|last| last.ident.to_string())
            .is_some_and(|name| PRIMITIVES.contains(&&*name) || BUILT_IN.contains(&&*name)),
        Type::Tuple(tuple) => tuple.elems.is_empty(),
        Type::TraitObject(_) => true,
        _ => false,
    }
}

/// Reports the types that cannot be written down twice and mean the same.
struct Unnameable<'a>(&'a mut Errors);

impl VisitMut for Unnameable<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let message = match ty {
            Type::ImplTrait(_) => {
                "a message cannot use `impl Trait`; use `&dyn Trait` or `Box<dyn Trait>`"
            }
            Type::Infer(_) => "a message's types cannot be inferred; write this one out",
            Type::Macro(_) => {
                "a message's types cannot be macro calls; name this one with a type alias"
            }
            _ => return visit_mut::visit_type_mut(self, ty),
        };
        self.0.at(ty, message);
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        self.0.at(item, "a message's types cannot contain items; name this type with an alias");
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.0
            .at(call, "a message's types cannot contain macro calls; name this type with an alias");
    }
}

/// Gives elided lifetimes a name.
struct Elided<'a>(&'a Lifetime);

impl VisitMut for Elided<'_> {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| self.0.clone());
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.0.clone();
        }
    }

    // These have an elision of their own.
    fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
}
