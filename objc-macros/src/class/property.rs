//! `#[property]` on a field: a getter and a setter, written as a user would write them.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, Field, Ident, ItemStruct, Meta, Type, Visibility};

use crate::errors::Errors;
use crate::paths::{Core, generated, local};
use crate::tokens::argument_of;
use crate::{attrs, lints};

const MARKER: &[&str] = &["property"];

/// The visibility of each accessor; `None` for no setter.
struct Access {
    get: Visibility,
    set: Option<Visibility>,
}

/// What a property's field keeps its value in.
#[derive(Clone, Copy)]
enum Container {
    Ivar,
    Cell,
    RefCell,
}

impl Container {
    /// The container that `ty` is, and the type of its value.
    fn of(ty: &Type) -> Option<(Self, &Type)> {
        [("Ivar", Self::Ivar), ("Cell", Self::Cell), ("RefCell", Self::RefCell)]
            .into_iter()
            .find_map(|(name, container)| Some((container, argument_of(name, ty)?)))
    }

    /// A clone of the value of `field`. If there can be none, the error is at `span`.
    fn get(self, core: &Core, field: &Ident, span: Span) -> TokenStream {
        let private = core.private();
        match self {
            Self::Ivar => quote_spanned!(span=> self.#field.get()),
            Self::Cell => quote_spanned! {span=>
                #[allow(unused_imports)]
                use #private::ReadByClone as _;
                #private::CellReader(&self.#field).read()
            },
            Self::RefCell => {
                quote_spanned!(span=> ::core::clone::Clone::clone(&*::core::cell::RefCell::borrow(&self.#field)))
            }
        }
    }

    /// The upgrade of the weak handle in `field`.
    fn upgrade(self, core: &Core, field: &Ident) -> TokenStream {
        let (private, weak) = (core.private(), local("weak"));
        match self {
            Self::Ivar => quote!(self.#field.with(|#weak| #weak.upgrade())),
            Self::Cell => quote!(#private::CellReader(&self.#field).with(|#weak| #weak.upgrade())),
            Self::RefCell => quote!(::core::cell::RefCell::borrow(&self.#field).upgrade()),
        }
    }

    /// Stores `value` in `field`, and drops the old value once the field is free again.
    fn set(self, field: &Ident, value: &TokenStream) -> TokenStream {
        match self {
            Self::Ivar | Self::Cell => quote!(self.#field.set(#value);),
            Self::RefCell => quote!(let _ = self.#field.replace(#value);),
        }
    }
}

/// Takes the markers off the struct's fields, and returns the accessors that they ask for.
pub(super) fn extract(core: &Core, item: &mut ItemStruct, errors: &mut Errors) -> TokenStream {
    let mut accessors = TokenStream::new();
    for field in &mut item.fields {
        for attrs in errors.ok(attrs::variants(field.attrs.clone(), MARKER)).unwrap_or_default() {
            errors.under(&attrs::cfgs(&attrs), |errors| {
                let mut markers = attrs.iter().filter(|attr| attr.path().is_ident("property"));
                if let Some(marker) = markers.next() {
                    let access = errors.ok(access(field, marker)).unwrap_or_else(|| Access {
                        get: field.vis.clone(),
                        set: Some(field.vis.clone()),
                    });
                    accessors.extend(errors.ok(expand(core, field, access, &attrs)));
                }
                for again in markers {
                    errors.at(again, "this field is a property already; remove one marker");
                }
            });
        }
        field.attrs = attrs::except(&field.attrs, MARKER);
    }
    accessors
}

fn access(field: &Field, marker: &Attribute) -> syn::Result<Access> {
    let (mut get, mut set, mut readonly) = (None, None, false);
    if !matches!(marker.meta, Meta::Path(_)) {
        marker.parse_nested_meta(|meta| {
            let repeated = match meta.path.get_ident().map(ToString::to_string).as_deref() {
                Some("get") => get.replace(meta.value()?.parse::<Visibility>()?).is_some(),
                Some("set") => {
                    set.replace(meta.value()?.parse::<Visibility>()?).is_some() || readonly
                }
                Some("readonly") => std::mem::replace(&mut readonly, true) || set.is_some(),
                _ => return Err(meta.error(
                    "expected `readonly`, or a visibility as in `get = pub` or `set = pub(crate)`",
                )),
            };
            if repeated {
                Err(meta.error("this repeats or contradicts an earlier option; remove one"))
            } else {
                Ok(())
            }
        })?;
    }
    let or_own = |written: Option<Visibility>| written.unwrap_or_else(|| field.vis.clone());
    Ok(Access { get: or_own(get), set: (!readonly).then(|| or_own(set)) })
}

fn expand(
    core: &Core,
    field: &Field,
    Access { get, set }: Access,
    attrs: &[Attribute],
) -> syn::Result<TokenStream> {
    let (Some(name), Some((container, stored))) = (&field.ident, Container::of(&field.ty)) else {
        let message = "a property's field is an `Ivar<T>`, or in a local class a `Cell<T>` or a `RefCell<T>`; for another kind, write a getter and mark that `#[property]`";
        return Err(syn::Error::new_spanned(&field.ty, message));
    };
    let (value, span) = (local("value"), generated(syn::spanned::Spanned::span(stored)));
    let (ty, read, written) = match argument_of("Weak", stored) {
        Some(class) => (
            quote!(::core::option::Option<#core::Id<#class>>),
            container.upgrade(core, name),
            quote!(#value.as_ref().map(#core::Id::downgrade).unwrap_or_default()),
        ),
        None => (quote!(#stored), container.get(core, name, span), quote!(#value)),
    };
    let write = container.set(name, &written);

    let (cfgs, levels) = (attrs::cfgs(attrs), lints::levels(attrs));
    let (docs, deprecated) = (attrs::only(attrs, &["doc"]), attrs::only(attrs, &["deprecated"]));
    let shared = quote!(#cfgs #levels #(#deprecated)*);
    let setter = set.map(|set| {
        let setter = format_ident!("set_{}", name.unraw(), span = generated(name.span()));
        let doc = format!("Sets `{}`.", name.unraw());
        quote! {
            #shared #[doc = #doc]
            #set fn #setter(&self, #value: #ty) { #write }
        }
    });
    Ok(quote! {
        #shared #(#docs)* #[property]
        #get fn #name(&self) -> #ty { #read }
        #setter
    })
}
