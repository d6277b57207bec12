//! Parsing `msg_send!`, `try_msg_send!` and `invocation!`.

mod expand;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, Token, Type, TypeFnPtr, parenthesized, token};

use crate::errors::{Errors, error_at};
use crate::paths::Core;
use crate::selector::Selector;
use crate::shape::{MAX_ARGUMENTS, Shape};

struct Send {
    core: Core,
    /// The method that ends the chain: `send`, `try_send` or `keep`.
    finish: Ident,
    receiver: Receiver,
    selector: Name,
    arguments: Vec<Expr>,
    types: Types,
}

enum Receiver {
    Object(Expr),
    Super(Span, Expr),
}

enum Name {
    Written(Selector),
    Computed(Expr),
}

/// What the sender wrote after the arguments.
enum Types {
    Inferred,
    Result(Box<Type>),
    Signature(Box<Shape>),
}

const FORM: &str = "as in `msg_send![dog, speak]` or `msg_send![dog, fetch: ball, times: 2]`";

impl Parse for Send {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (core, finish) = (input.parse()?, input.parse()?);
        let receiver = input.parse()?;
        if input.parse::<Option<Token![,]>>()?.is_none() {
            return Err(error_at(
                input,
                format!("expected a comma and a selector after the receiver, {FORM}"),
            ));
        }
        let (selector, arguments) = parse_message(input)?;
        if let Some(extra) = arguments.get(MAX_ARGUMENTS) {
            return Err(syn::Error::new_spanned(
                extra,
                format!("a message has at most {MAX_ARGUMENTS} arguments; pass a struct"),
            ));
        }
        let types = parse_types(input, arguments.len())?;
        if !input.is_empty() {
            return Err(error_at(
                input,
                format!("unexpected token; each argument follows its label and a colon, {FORM}"),
            ));
        }
        Ok(Self { core, finish, receiver, selector, arguments, types })
    }
}

impl Parse for Receiver {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.is_empty() {
            return Err(error_at(input, format!("expected a receiver and a selector, {FORM}")));
        }
        if !input.peek(Token![super]) || input.peek2(Token![::]) {
            return parse_operand(input).map(Self::Object);
        }
        let keyword = input.parse::<Token![super]>()?;
        if !input.peek(token::Paren) {
            let message =
                "write `super(self)` in an instance method, and `super(class)` in a class method";
            return Err(syn::Error::new(keyword.span, message));
        }
        let receiver;
        parenthesized!(receiver in input);
        Ok(Self::Super(keyword.span, receiver.parse()?))
    }
}

/// An expression. One that stops at a dot is passed on as it is, for an editor to complete and for
/// the compiler to refuse.
fn parse_operand(input: ParseStream<'_>) -> syn::Result<Expr> {
    let ahead = input.fork();
    let error = match ahead.parse::<Expr>() {
        Ok(operand) => {
            input.advance_to(&ahead);
            return Ok(operand);
        }
        Err(error) => error,
    };
    let mut tokens = Vec::new();
    while !(input.is_empty()
        || input.peek(Token![,])
        || input.peek(Token![=>])
        || input.peek(Token![;]))
    {
        tokens.push(input.parse::<TokenTree>()?);
    }
    match tokens.last() {
        Some(TokenTree::Punct(last)) if last.as_char() == '.' => {
            Ok(Expr::Verbatim(quote!(#(#tokens)*)))
        }
        _ => Err(error),
    }
}

/// Takes a comma, and says whether an argument follows it.
fn continues(input: ParseStream<'_>) -> syn::Result<bool> {
    let comma = input.parse::<Option<Token![,]>>()?;
    Ok(comma.is_some() && !(input.is_empty() || input.peek(Token![=>]) || input.peek(Token![;])))
}

fn parse_message(input: ParseStream<'_>) -> syn::Result<(Name, Vec<Expr>)> {
    let mut arguments = Vec::new();
    if input.peek(token::Paren) {
        let selector;
        parenthesized!(selector in input);
        let mut more = input.parse::<Option<Token![:]>>()?.is_some();
        while more {
            arguments.push(parse_operand(input)?);
            more = continues(input)?;
        }
        return Ok((Name::Computed(selector.parse()?), arguments));
    }

    if !input.peek(Ident::peek_any) {
        return Err(error_at(
            input,
            format!(
                "expected a selector, {FORM}; one that is known at run time goes in parentheses"
            ),
        ));
    }
    let first = Ident::parse_any(input)?;
    let mut name = first.unraw().to_string();
    let mut more = input.peek(Token![:]);
    if !more && continues(input)? {
        return Err(syn::Error::new(
            first.span(),
            format!("a selector with arguments needs a colon after each label, {FORM}"),
        ));
    }
    while more {
        let start = input.span();
        if !arguments.is_empty() && input.peek(Ident::peek_any) {
            name.push_str(&Ident::parse_any(input)?.unraw().to_string());
        }
        if input.peek(Token![::]) || input.parse::<Option<Token![:]>>()?.is_none() {
            return Err(syn::Error::new(
                start,
                format!("this argument needs a label and a colon, {FORM}"),
            ));
        }
        name.push(':');
        arguments.push(parse_operand(input)?);
        more = continues(input)?;
    }
    Ok((Name::Written(Selector { name, span: first.span() }), arguments))
}

fn parse_types(input: ParseStream<'_>, count: usize) -> syn::Result<Types> {
    if input.parse::<Option<Token![=>]>>()?.is_some() {
        return input.parse().map(Types::Result);
    }
    if input.parse::<Option<Token![;]>>()?.is_none() {
        return Ok(Types::Inferred);
    }
    if input.fork().parse::<TypeFnPtr>().is_err() {
        return Err(error_at(
            input,
            "expected a signature without the receiver, such as `fn(&str, u32) -> usize`",
        ));
    }
    let written: TypeFnPtr = input.parse()?;
    let mut errors = Errors::default();
    if written.unsafety.is_some() || written.abi.is_some() || written.variadic.is_some() {
        errors.at(&written, "a message's signature is a plain `fn(...) -> T`; remove the rest");
    }
    if written.inputs.len() != count {
        let listed = written.inputs.len();
        errors.at(&written, format!("the message has {count} argument(s), but this signature lists {listed}; leave the receiver out"));
    }
    let parameters = written.inputs.iter().map(|input| input.ty.clone()).collect();
    let shape = Shape::new(
        Shape::binder(written.lifetimes.as_ref()),
        None,
        parameters,
        &written.output,
        &mut errors,
    );
    errors.into_result().map(|()| Types::Signature(shape.into()))
}

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    syn::parse2::<Send>(input).map(|send| send.emit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operand_that_stops_at_a_dot_is_passed_on_for_completion() {
        let expansion = expand(quote!(core send walker., fetch: toys.)).unwrap().to_string();
        assert!(
            expansion.contains("(walker .)") && expansion.contains("(toys . ,)"),
            "{expansion}"
        );
        assert!(expand(quote!(core send walker +, speak)).is_err());
    }
}
