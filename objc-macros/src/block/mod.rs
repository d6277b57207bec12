//! `#[objc_methods]` and `#[objc_category]`: blocks of methods for a class.

mod adoption;
pub(crate) mod body;
mod category;
mod check;
mod expand;
pub(crate) mod glue;
pub(crate) mod method;
mod overriding;
mod piece;
mod proof;
pub(crate) mod syntax;
pub(crate) mod tables;
mod wrapper;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Path, Type};

use self::category::Category;
use self::method::{Member, Setting};
use self::syntax::{Impl, Item};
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
            "`#[objc_methods]` takes no argument but `crate = path`; for a category, write `#[objc_category(Name)]`",
        );
    }
    let expansion = parse(item, false, &mut errors).map(|block| expand::own(core, &block));
    let (Ok(expansion) | Err(expansion)) = expansion;
    quote!(#errors #expansion)
}

/// `#[objc_category]`.
pub(crate) fn category(core: &Core, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let category = Category::new(arguments, &mut errors);
    let expansion = parse(item, true, &mut errors).map(|block| category.expand(core, &block));
    let (Ok(expansion) | Err(expansion)) = expansion;
    quote!(#errors #expansion)
}

/// Whether this is an `impl` of `Resolve` or `Forward`, and not of a protocol with such a name.
fn is_hooks(path: &Path, items: &[Item]) -> bool {
    const HOOKS: &[&str] = &[
        "resolve_instance_method",
        "resolve_class_method",
        "forwarding_target",
        "forward_invocation",
        "does_not_recognize",
    ];
    let is_hook = |item: &Item| match item {
        Item::Function(it) => {
            HOOKS.contains(&it.sig.ident.to_string().trim_start_matches("class_"))
        }
        _ => false,
    };
    path.segments.last().is_some_and(|last| last.ident == "Resolve" || last.ident == "Forward")
        && items.iter().any(is_hook)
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
    if let Some(hooks) = syntax.protocol.as_ref().filter(|path| is_hooks(path, &syntax.items)) {
        errors.at(hooks, "this trait is no protocol, and its `impl` needs no attribute; remove it");
        return Err(item);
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
