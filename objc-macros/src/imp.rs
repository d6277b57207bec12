//! `imp!`: a method's body from a closure or a function.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{BoundLifetimes, Expr, Ident, Pat, ReturnType, Token, Type, parse_quote};

use crate::errors::{Errors, error_at};
use crate::paths::{Core, local};
use crate::shape::Shape;
use crate::tokens::{bare, regroup};

const FORM: &str = "as in `imp!(|dog: &Dog, times: u32| -> usize { ... })` or `imp!(bark as fn(&Dog, u32) -> usize)`";

/// A closure as written, or one that calls the function that was named.
pub(crate) struct Closure {
    pub(crate) core: Core,
    pub(crate) lifetimes: Option<BoundLifetimes>,
    /// The receiver first.
    pub(crate) inputs: Vec<(Pat, Type)>,
    pub(crate) output: ReturnType,
    pub(crate) body: TokenStream,
}

/// What a closure is made into.
pub(crate) enum Product {
    Imp,
    /// One of the two forms of a `#[wraps]` method.
    WrapperForm,
}

impl Parse for Closure {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let core = input.parse()?;
        let start = input.span();
        let is_closure =
            input.peek(Token![for]) || input.peek(Token![move]) || input.peek(Token![|]);
        let closure =
            if is_closure { Self::written(core, input)? } else { Self::of_function(core, input)? };
        if closure.inputs.is_empty() {
            return Err(syn::Error::new(
                start,
                format!("the first parameter is the receiver, {FORM}"),
            ));
        }
        Ok(closure)
    }
}

impl Closure {
    fn written(core: Core, input: ParseStream<'_>) -> syn::Result<Self> {
        let lifetimes = input.parse()?;
        input.parse::<Option<Token![move]>>()?;
        input.parse::<Token![|]>()?;
        let mut inputs = Vec::new();
        while !input.peek(Token![|]) {
            let pattern = Pat::parse_single(input)?;
            if input.parse::<Option<Token![:]>>()?.is_none() {
                return Err(syn::Error::new_spanned(
                    pattern,
                    format!("each parameter needs its type, {FORM}"),
                ));
            }
            inputs.push((pattern, input.parse()?));
            if !input.peek(Token![|]) {
                input.parse::<Token![,]>()?;
            }
        }
        input.parse::<Token![|]>()?;
        let output = input.parse()?;
        let mut body: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
        body.pop_if(|last| matches!(last, TokenTree::Punct(comma) if comma.as_char() == ','));
        if body.is_empty() {
            return Err(error_at(input, format!("expected the closure's body, {FORM}")));
        }
        let body = match &body[..] {
            [TokenTree::Group(block)] if block.delimiter() == Delimiter::Brace => block.stream(),
            _ => body.into_iter().collect(),
        };
        Ok(Self { core, lifetimes, inputs, output, body })
    }

    fn of_function(core: Core, input: ParseStream<'_>) -> syn::Result<Self> {
        let start = input.span();
        let complaint = || {
            syn::Error::new(
                start,
                format!("expected a closure, or a function and its type, {FORM}"),
            )
        };
        let Ok(Expr::Cast(cast)) = input.parse() else { return Err(complaint()) };
        let (Expr::Path(_) | Expr::Group(_), Type::FnPtr(ty)) = (&*cast.expr, bare(&cast.ty))
        else {
            return Err(complaint());
        };
        input.parse::<Option<Token![,]>>()?;
        let (function, names) = (&cast.expr, argument_names(ty.inputs.len()));
        let inputs =
            names.iter().zip(&ty.inputs).map(|(name, it)| (parse_quote!(#name), it.ty.clone()));
        let (lifetimes, output) = (ty.lifetimes.clone(), ty.output.clone());
        Ok(Self {
            core,
            lifetimes,
            inputs: inputs.collect(),
            output,
            body: quote!(#function(#(#names),*)),
        })
    }
}

/// `input` without the invisible group around a closure that a macro passed on as an `expr`.
fn unwrapped(input: TokenStream) -> TokenStream {
    match &input.clone().into_iter().collect::<Vec<_>>()[..] {
        [core, TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            let inside = group.stream();
            quote!(#core #inside)
        }
        _ => input,
    }
}

pub(crate) fn argument_names(count: usize) -> Vec<Ident> {
    (0..count).map(|index| local(&format!("argument_{index}"))).collect()
}

/// Which of the inner macros a body mentions.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Uses {
    Nothing,
    Selector,
    Original,
}

/// Hands `secret` to each `original!` and `current_selector!` that is not inside another `imp!`.
fn connect(body: TokenStream, secret: &TokenStream, uses: &mut Uses) -> TokenStream {
    let mut done: Vec<TokenTree> = Vec::new();
    for token in body {
        let TokenTree::Group(group) = token else {
            done.push(token);
            continue;
        };
        let called = match &done[..] {
            [.., TokenTree::Ident(name), TokenTree::Punct(bang)] if bang.as_char() == '!' => {
                name.to_string()
            }
            _ => String::new(),
        };
        let mut inside =
            if called == "imp" { group.stream() } else { connect(group.stream(), secret, uses) };
        let used = match called.as_str() {
            "original" => Uses::Original,
            "current_selector" => Uses::Selector,
            _ => Uses::Nothing,
        };
        if used != Uses::Nothing {
            inside = quote!(#secret #inside);
        }
        if used > *uses {
            *uses = used;
        }
        done.push(regroup(&group, inside).into());
    }
    done.into_iter().collect()
}

/// Makes each `original!` in the body of a `#[wraps]` method call `original`.
pub(crate) fn connect_wrapper(body: TokenStream, original: &Ident) -> TokenStream {
    connect(body, &quote!(@in_wrapper #original), &mut Uses::Nothing)
}

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    emit(syn::parse2(unwrapped(input))?, Product::Imp)
}

pub(crate) fn emit(closure: Closure, product: Product) -> syn::Result<TokenStream> {
    let Closure { core, lifetimes, inputs, output, body } = closure;
    let (patterns, types): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
    let reference = if let Type::Reference(it) = bare(&types[0]) { Some(it) } else { None };

    let mut errors = Errors::default();
    if let Some(mutability) = reference.and_then(|it| it.mutability) {
        errors.at(mutability, "a body takes its receiver by `&`; put what changes in an `Ivar`");
    }
    let own = reference.and_then(|it| it.lifetime.clone());
    let shape = Shape::new(
        Shape::binder(lifetimes.as_ref()),
        own,
        types[1..].to_vec(),
        &output,
        &mut errors,
    );
    errors.into_result()?;

    let private = core.private();
    let (slot, context, original) = (local("slot"), local("context"), local("original"));
    let mut uses = Uses::Nothing;
    let body = connect(body, &quote!(@in_imp #original #context), &mut uses);

    let ((own, others, result), parameters) = (shape.explicit(), &shape.parameters);
    let binder = quote!(for<#own, '__call, #(#others),*>);
    let after_receiver = quote!(#private::Context<'__call, #own, _>, #(#parameters),*);
    let (receiver, erased_receiver, is_class) = match reference {
        Some(syn::TypeReference { elem, .. }) => {
            (quote!(&#own #elem), quote!(&'static #elem), None)
        }
        // Anything else must be `Class`: an alias could hide a `&'static`.
        None => (quote!(#core::Class), quote!(#core::Class), Some(&types[0])),
    };
    let is_class = is_class.into_iter();
    let (signature, whole) = (shape.signature(private), shape.whole());
    let bind_original = (uses == Uses::Original).then(|| {
        let names = argument_names(parameters.len());
        quote! {
            let #original = #private::fixed::<#binder fn(#after_receiver) -> #result>(
                |#context, #(#names),*| unsafe { #private::Context::<#whole>::original(#context, (#(#names,)*)) },
            );
        }
    });

    let (first, rest) = (&patterns[0], &patterns[1..]);
    let erased = parameters.iter().map(|ty| shape.erased(ty));
    let (erased_result, check) =
        (shape.erased(&shape.result), shape.receiver_check(private).into_iter());
    let uses = match uses {
        Uses::Nothing => quote!(Nothing),
        Uses::Selector => quote!(Selector),
        Uses::Original => quote!(Original),
    };
    let mut probed = Vec::new();
    shape.collect_probed(&mut probed);
    let type_ops = quote!(const { &[#(#private::type_ops!(#probed)),*] });
    let generics = quote!(#erased_receiver, (#(#erased,)*), #erased_result, #whole);
    let arguments = quote!(#slot.0, #signature, #private::Uses::#uses, #slot.1);
    let make = match product {
        Product::Imp => quote!(imp::<#generics, _, _>(#arguments, 0)),
        Product::WrapperForm => quote!(wrapper_form::<#generics, _>(#arguments)),
    };
    Ok(quote!({
        #(let () = <#is_class as #private::IsClass>::CHECK;)*
        #(let _ = || #check;)*
        let mut #slot = ::core::option::Option::None;
        #private::expect::<dyn #binder ::core::ops::Fn(#receiver, #after_receiver) -> #result>(
            #slot.insert(move |#first, #context, #(#rest),*| {
                #bind_original
                #body
            }),
        );
        let #slot = (::core::option::Option::unwrap(#slot), #type_ops);
        unsafe { #private::#make }
    }))
}
