//! How expansions name `objc-core` and their own helpers.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};

/// The path of `objc-core` in the crate that is being compiled.
pub(crate) struct Core {
    root: TokenStream,
    /// Its hidden module.
    private: TokenStream,
}

impl Core {
    fn at(root: TokenStream) -> Self {
        Self { private: quote!(#root::__private), root }
    }

    /// For an attribute: the name that `Cargo.toml` gives the dependency.
    pub(crate) fn dependency() -> Self {
        let name = match crate_name("objc-core") {
            Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
            Ok(FoundCrate::Itself) | Err(_) => format_ident!("objc_core"),
        };
        Self::at(quote!(::#name))
    }

    /// The path of the hidden module.
    pub(crate) fn private(&self) -> &TokenStream {
        &self.private
    }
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
