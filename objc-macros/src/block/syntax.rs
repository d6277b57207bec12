//! Parsing an `impl` block. Bodies stay as tokens: that is quicker, and works while one is being typed.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{
    AttrStyle, Attribute, Generics, Ident, ImplItem, Path, Signature, Token, Type, Visibility,
    parse_quote,
};

use super::method::MARKERS;
use crate::attrs;
use crate::errors::error_at;

pub(crate) struct Impl {
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) generics: Generics,
    pub(crate) protocol: Option<Path>,
    pub(crate) class: Type,
    pub(crate) items: Vec<Item>,
}

pub(crate) enum Item {
    Function(Box<Function>),
    /// `name: Type`, which has no place here.
    Field(Ident),
    Other(Box<ImplItem>),
}

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) vis: Visibility,
    pub(crate) sig: Signature,
    pub(crate) body: Option<Group>,
}

impl Parse for Impl {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut attrs = input.call(Attribute::parse_outer)?;
        if !input.peek(Token![impl]) {
            return Err(error_at(
                input,
                "this attribute goes on an `impl` block; a struct takes `#[objc_class]`, and a category cannot add fields",
            ));
        }
        input.parse::<Token![impl]>()?;
        let mut generics: Generics = input.parse()?;
        let mut class: Type = input.parse()?;
        let mut protocol = None;
        if input.parse::<Option<Token![for]>>()?.is_some() {
            protocol = Some(syn::parse2(class.to_token_stream())?);
            class = input.parse()?;
        }
        generics.where_clause = input.parse()?;
        let items = parse_items(input, &mut attrs)?;
        Ok(Self { attrs, generics, protocol, class, items })
    }
}

/// The braces of an `impl` or a trait. Their inner attributes join `attrs` as outer ones.
pub(crate) fn parse_items(
    input: ParseStream<'_>,
    attrs: &mut Vec<Attribute>,
) -> syn::Result<Vec<Item>> {
    let content;
    syn::braced!(content in input);
    attrs.extend(parse_inner_as_outer(&content)?);
    let mut items = Vec::new();
    while !content.is_empty() {
        items.push(content.parse()?);
    }
    Ok(items)
}

fn parse_inner_as_outer(input: ParseStream<'_>) -> syn::Result<Vec<Attribute>> {
    let inner = input.call(Attribute::parse_inner)?;
    Ok(inner.into_iter().map(|attr| Attribute { style: AttrStyle::Outer, ..attr }).collect())
}

impl Parse for Item {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let ahead = input.fork();
        ahead.call(Attribute::parse_outer)?;
        ahead.parse::<Visibility>()?;
        let is_field = ahead.peek(Ident) && ahead.peek2(Token![:]) && !ahead.peek2(Token![::]);
        let is_constant =
            ahead.peek(Token![const]) && (ahead.peek2(Ident) || ahead.peek2(Token![_]));
        let is_function = !is_constant
            && [ahead.peek(Token![fn]), ahead.peek(Token![const]), ahead.peek(Token![async])]
                .into_iter()
                .chain([ahead.peek(Token![unsafe]), ahead.peek(Token![extern])])
                .any(|starts| starts);
        if !is_field && !is_function {
            return input.parse().map(Self::Other);
        }

        let (mut attrs, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        if is_field {
            let (name, _, _) =
                (input.parse()?, input.parse::<Token![:]>()?, input.parse::<Type>()?);
            let _ = (input.parse::<Option<Token![,]>>()?, input.parse::<Option<Token![;]>>()?);
            return Ok(Self::Field(name));
        }
        let sig = input.parse()?;
        let body = match input.parse::<Option<Token![;]>>()? {
            Some(_) => None,
            None => Some(parse_body(input, &mut attrs)?),
        };
        Ok(Self::Function(Box::new(Function { attrs, vis, sig, body })))
    }
}

/// A function's body. Its inner attributes join `attrs` as outer ones, since they mean the same.
fn parse_body(input: ParseStream<'_>, attrs: &mut Vec<Attribute>) -> syn::Result<Group> {
    if input.peek(syn::token::Brace) {
        let content;
        let braces = syn::braced!(content in input);
        attrs.extend(parse_inner_as_outer(&content)?);
        let mut body = Group::new(Delimiter::Brace, content.parse()?);
        body.set_span(braces.span.join());
        return Ok(body);
    }
    input.step(|cursor| {
        // rust-analyzer hides a body that has a syntax error behind this name, and restores it later.
        match cursor.ident().filter(|(name, _)| name == "__ra_fixup") {
            Some((name, rest)) => {
                Ok((Group::new(Delimiter::Brace, name.into_token_stream()), rest))
            }
            None => Err(cursor.error("expected the function's body, or `;`")),
        }
    })
}

impl Function {
    /// The attributes that are not ours.
    pub(crate) fn foreign_attrs(&self) -> Vec<Attribute> {
        attrs::except(&self.attrs, MARKERS)
    }

    /// The function as plain Rust, without the warnings that only being a message spares it.
    pub(crate) fn excused(&self) -> Self {
        let mut function = self.clone();
        function.attrs.push(parse_quote!(#[allow(dead_code, unused_variables)]));
        function
    }

    /// The body, or one that type-checks in its place.
    pub(crate) fn body_or_stub(&self) -> TokenStream {
        self.body
            .as_ref()
            .map_or_else(|| quote!({ ::core::unreachable!() }), ToTokens::to_token_stream)
    }
}

/// The function as plain Rust.
impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (attrs, Self { vis, sig, .. }, body) =
            (self.foreign_attrs(), self, self.body_or_stub());
        tokens.extend(quote!(#(#attrs)* #vis #sig #body));
    }
}

/// The block as plain Rust.
impl ToTokens for Impl {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, generics, class, .. } = self;
        let clause = &generics.where_clause;
        let items = self.items.iter().map(|item| match item {
            Item::Function(function) => function.excused().to_token_stream(),
            Item::Other(other) => other.to_token_stream(),
            Item::Field(_) => TokenStream::new(),
        });
        tokens.extend(quote!(#(#attrs)* impl #generics #class #clause { #(#items)* }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_that_rust_analyzer_has_hidden_spoils_no_other_item() {
        let block: Impl = parse_quote!(impl Dog { fn broken(&self) __ra_fixup fn sound(&self) {} });
        assert!(matches!(block.items[..], [Item::Function(_), Item::Function(_)]));
    }
}
