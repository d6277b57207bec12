//! `#[objc_methods]` and `#[objc_category]`: blocks of methods for a class.

mod adoption;
mod category;
mod check;
mod expand;
pub(crate) mod glue;
pub(crate) mod method;
pub(crate) mod syntax;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Path, Type};

use self::category::Category;
use self::method::{Member, Setting};
use self::syntax::Impl;
use crate::errors::Errors;
use crate::paths::Core;

/// A checked block.
struct Block {
    attrs: Vec<Attribute>,
    class: Type,
    /// The protocol in `impl Protocol for Class`.
    protocol: Option<Path>,
    members: Vec<Member>,
}

/// `#[objc_methods]`.
pub(crate) fn methods(core: &Core, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        errors.at(
            arguments,
            "`#[objc_methods]` takes no arguments; for a category, write `#[objc_category(Name)]`",
        );
    }
    let expansion = parse(item, false, &mut errors).map(|block| expand::own(core, &block));
    let (Ok(expansion) | Err(expansion)) = expansion;
    quote!(#errors #expansion)
}

/// `#[objc_category]`.
pub(crate) fn category(core: &Core, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let category = errors.ok(syn::parse2::<Category>(arguments)).unwrap_or_else(Category::unnamed);
    let expansion = parse(item, true, &mut errors).map(|block| category.expand(core, &block));
    let (Ok(expansion) | Err(expansion)) = expansion;
    quote!(#errors #expansion)
}

/// The block, or else what to leave in its place.
fn parse(item: TokenStream, is_category: bool, errors: &mut Errors) -> Result<Block, TokenStream> {
    let Some(syntax) = errors.ok(syn::parse2::<Impl>(item.clone())) else { return Err(item) };
    if !syntax.generics.params.is_empty() || syntax.generics.where_clause.is_some() {
        let (generics, clause) = (&syntax.generics, &syntax.generics.where_clause);
        errors.at(
            quote!(#generics #clause),
            "a class cannot be generic, so its methods' block cannot be",
        );
        return Err(syntax.into_token_stream());
    }
    let Impl { attrs, protocol, class, items, .. } = syntax;
    let setting = Setting {
        class: class.to_token_stream(),
        is_category,
        is_adoption: protocol.is_some(),
        is_protocol: false,
    };
    let members = method::members(items, &setting, errors);
    Ok(Block { attrs, class, protocol, members })
}
