//! Selectors: their spelling, the hidden methods named after them, and `sel!`.

use std::fmt::Write;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::LitStr;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::paths::{Core, generated};

#[derive(Clone)]
pub(crate) struct Selector {
    pub(crate) name: String,
    pub(crate) span: Span,
}

impl Selector {
    /// `first` alone if there are no arguments, and otherwise `first:` and each later label.
    pub(crate) fn of_method(first: &Ident, parameters: &[Option<Ident>]) -> Self {
        let mut name = first.unraw().to_string();
        for (index, parameter) in parameters.iter().enumerate() {
            if let Some(label) = parameter.as_ref().filter(|_| index > 0) {
                let label = label.unraw().to_string();
                let trimmed = label.trim_start_matches('_');
                name.push_str(if is_keyword(trimmed) { trimmed } else { &label });
            }
            name.push(':');
        }
        Self { name, span: first.span() }
    }

    /// A selector that `msg_send!` could spell.
    pub(crate) fn checked(name: String, span: Span) -> syn::Result<Self> {
        let is_complete = !name.is_empty() && (name.ends_with(':') || !name.contains(':'));
        if is_complete && !name.starts_with(':') && name.split(':').all(is_keyword) {
            return Ok(Self { name, span });
        }
        let message = format!(
            "{name:?} is not a selector; write one name, such as `speak`, or a name and a colon \
             for each argument, such as `fetch:times:`, with no spaces"
        );
        Err(syn::Error::new(span, message))
    }

    pub(crate) fn arity(&self) -> usize {
        self.name.matches(':').count()
    }

    /// The hidden method that returns the `TypedMessage` for this message.
    pub(crate) fn finder(&self) -> Ident {
        self.hidden("send")
    }

    /// A hidden name that no other selector has.
    pub(crate) fn hidden(&self, purpose: &str) -> Ident {
        let mut name = format!("__{purpose}");
        if self.arity() == 0 {
            let _ = write!(name, "_{}", self.name);
        } else {
            for keyword in self.name.split_terminator(':') {
                let _ = write!(name, "_{}{keyword}", keyword.len());
            }
        }
        Ident::new(&name, generated(self.span))
    }

    /// The hidden method that says that a class has a method with this selector's first keyword.
    pub(crate) fn keyword_marker(&self) -> Ident {
        let first = self.name.split(':').next().unwrap_or_default();
        Ident::new(&format!("__named_{first}"), generated(self.span))
    }

    /// As [`keyword_marker`](Self::keyword_marker), for methods with this many arguments.
    pub(crate) fn arity_marker(&self, side: &str) -> Ident {
        let first = self.name.split(':').next().unwrap_or_default();
        Ident::new(&format!("__{side}_takes_{}_{first}", self.arity()), generated(self.span))
    }
}

/// Whether `word` can stand before a colon: it is an identifier, reserved or not, or is empty.
fn is_keyword(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_none_or(|first| first == '_' || is_xid_start(first))
        && letters.all(is_xid_continue)
}

impl ToTokens for Selector {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.name.to_tokens(tokens);
    }
}

/// `sel!`.
pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let parse = |input: ParseStream<'_>| Ok((input.parse::<Core>()?, parse_name(input)?));
    let (core, selector) = parse.parse2(input)?;
    let private = core.private();
    Ok(quote!({
        static __SELECTOR: #private::Literal = #private::Literal::new(#selector);
        __SELECTOR.get()
    }))
}

fn parse_name(input: ParseStream<'_>) -> syn::Result<Selector> {
    let span = input.span();
    if input.peek(LitStr) {
        return Selector::checked(input.parse::<LitStr>()?.value(), span);
    }
    let mut name = String::new();
    while !input.is_empty() {
        if input.peek(Ident::peek_any) {
            let separator = if name.is_empty() || name.ends_with(':') { "" } else { " " };
            let _ = write!(name, "{separator}{}", Ident::parse_any(input)?.unraw());
        } else {
            let _ = write!(name, "{}", input.parse::<TokenTree>()?);
        }
    }
    Selector::checked(name, span)
}
