//! `#[objc_class]`: checking a struct, and describing it to the runtime.

mod expand;
mod property;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{Field, Fields, ItemStruct, Path, Type};

use crate::errors::Errors;
use crate::paths::Core;
use crate::{attrs, lints};

/// A checked class.
struct Class<'a> {
    item: &'a ItemStruct,
    superclass: &'a Type,
    /// The fields after `base`.
    fields: Vec<&'a Field>,
    after: Vec<Path>,
}

pub(crate) fn expand(core: &Core, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let after = errors.ok(attrs::parse_after.parse2(arguments)).unwrap_or_default();
    let Ok(mut item) = syn::parse2::<ItemStruct>(item.clone()).map_err(|error| {
        errors.at_span(
            error.span(),
            "`#[objc_class]` goes on a struct; an `impl` block takes `#[objc_methods]`",
        );
    }) else {
        return quote!(#errors #item);
    };

    let accessors = property::extract(core, &mut item, &mut errors);
    let class = match check(&item, after, &mut errors) {
        Some(class) => class.expand(core),
        None => {
            item.attrs = attrs::except(&item.attrs, &["repr"]);
            [item.to_token_stream(), expand::stub(core, &item)].into_iter().collect()
        }
    };
    let name = &item.ident;
    let accessors = (!accessors.is_empty() && item.generics.params.is_empty()).then(|| {
        let levels = lints::levels(&item.attrs);
        let block = quote!(#[allow(deprecated)] #levels impl #name { #accessors });
        crate::block::methods(core, TokenStream::new(), block)
    });
    quote!(#errors #class #accessors)
}

fn check<'a>(item: &'a ItemStruct, after: Vec<Path>, errors: &mut Errors) -> Option<Class<'a>> {
    let before = errors.count();
    if !item.generics.params.is_empty() || item.generics.where_clause.is_some() {
        let (generics, clause) = (&item.generics, &item.generics.where_clause);
        errors.at(
            quote!(#generics #clause),
            "a class cannot be generic, since it is registered once; use a concrete type, `Box<dyn Trait>` or `Id<Object>`",
        );
    }
    for attr in item.attrs.iter().filter(|attr| attr.path().is_ident("repr")) {
        let words: Vec<_> = attr
            .meta
            .require_list()
            .map_or(Vec::new(), |list| list.tokens.clone().into_iter().collect());
        for word in words
            .iter()
            .filter(|word| ["packed", "transparent", "Rust"].contains(&&*word.to_string()))
        {
            errors.at(word, "a class is laid out as `repr(C)`, with `base` first; remove this");
        }
    }
    let base = base(item, errors)?;
    let fields = item.fields.iter().skip(1).collect();
    (errors.count() == before).then_some(Class { item, superclass: &base.ty, fields, after })
}

fn is_base(field: &Field) -> bool {
    field.ident.as_ref().is_some_and(|name| name == "base")
}

fn base<'a>(item: &'a ItemStruct, errors: &mut Errors) -> Option<&'a Field> {
    let (culprit, message) = match item.fields.iter().enumerate().find(|(_, field)| is_base(field))
    {
        Some((0, base)) => {
            match base.attrs.iter().find(|attr| attrs::holds(&attr.meta, &["cfg"])) {
                Some(cfg) => (
                    cfg.to_token_stream(),
                    "`base` cannot be conditional; put the `cfg` on a type alias for the superclass",
                ),
                None => return Some(base),
            }
        }
        Some((_, base)) => {
            (base.ident.to_token_stream(), "`base` must be the first field; move it to the top")
        }
        None if matches!(item.fields, Fields::Named(_)) => (
            item.ident.to_token_stream(),
            "a class needs its superclass as its first field; add `base: Object`, or `base: Superclass`",
        ),
        None => (
            item.ident.to_token_stream(),
            "a class has named fields, starting with its superclass: `{ base: Object }`",
        ),
    };
    errors.at(culprit, message);
    None
}
