//! How expansions name `objc-core` and their own helpers.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Path};

use crate::errors::Errors;

/// The path of `objc-core` in the crate that is being compiled.
#[derive(Clone)]
pub(crate) struct Core {
    root: TokenStream,
    /// Its hidden module.
    private: TokenStream,
}

impl Core {
    fn at(root: TokenStream) -> Self {
        Self { private: quote!(#root::__private), root }
    }

    /// For an attribute: takes `crate = path` out of its arguments, and returns the others.
    pub(crate) fn of_attribute(arguments: TokenStream, errors: &mut Errors) -> (Self, TokenStream) {
        let tokens: Vec<_> = arguments.into_iter().collect();
        let mut written = None;
        let mut others = Vec::new();
        for argument in tokens.split(|token| is_punct(token, ',')) {
            match argument {
                [TokenTree::Ident(key), equals, path @ ..]
                    if key == "crate" && is_punct(equals, '=') =>
                {
                    if written.is_some() {
                        errors.at(key, "`crate` is given twice; remove one");
                    }
                    written = errors.ok(parse_crate_path(key, quote!(#(#path)*)));
                }
                [] => {}
                _ => others.push(quote!(#(#argument)*)),
            }
        }
        let core = written.map_or_else(Self::dependency, |path| Self::at(path.into_token_stream()));
        (core, quote!(#(#others),*))
    }

    /// The name that `Cargo.toml` gives the dependency. If it has none, this is whatever `objc_core`
    /// means where the attribute stands, so that a crate that re-exports it can put it in a prelude.
    fn dependency() -> Self {
        Self::at(match crate_name("objc-core") {
            Ok(FoundCrate::Name(name)) => {
                let name = format_ident!("{name}");
                quote!(::#name)
            }
            Ok(FoundCrate::Itself) => quote!(::objc_core),
            Err(_) => quote!(objc_core),
        })
    }

    /// The path of the hidden module.
    pub(crate) fn private(&self) -> &TokenStream {
        &self.private
    }

    /// The `use` that makes [`imported`] work. Every token of every path costs compile time.
    pub(crate) fn import(&self) -> TokenStream {
        let private = &self.private;
        quote!(use #private::{self as __objc, declare as __declare};)
    }
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

/// A path, bare or in quotes.
fn parse_crate_path(key: &Ident, tokens: TokenStream) -> syn::Result<Path> {
    let path = match syn::parse2::<LitStr>(tokens.clone()) {
        Ok(quoted) => quoted.parse(),
        Err(_) => syn::parse2(tokens),
    };
    let advice = "expected the path of objc-core, as in `crate = engine::objc_core`";
    path.map_err(|_| syn::Error::new(key.span(), advice))
}

/// For a function-like macro: the `$crate` that its wrapper puts first.
impl Parse for Core {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        input.parse::<TokenTree>().map(|token| Self::at(token.into()))
    }
}

impl ToTokens for Core {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.root.to_tokens(tokens);
    }
}

/// The short name of the hidden module inside a block's glue, which [`Core::import`] brings.
pub(crate) fn imported() -> TokenStream {
    quote!(__objc)
}

/// A local variable that the user's code cannot see.
pub(crate) fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// A span that errors point to the user's token by, and that lints see as generated.
pub(crate) fn generated(at: Span) -> Span {
    Span::call_site().located_at(at)
}

/// `tokens`, meaning the same, with errors in them pointing to `at`.
pub(crate) fn located(tokens: impl ToTokens, at: Span) -> TokenStream {
    let locate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(at));
        token
    };
    tokens.into_token_stream().into_iter().map(locate).collect()
}
