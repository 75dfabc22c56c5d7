//! What can be known of a macro call inside a `#[target]` function.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, LitStr, Macro, Pat, Token};

use super::search::{Node, nodes};

/// The standard macros that a kernel may call, whose arguments are expressions.
pub const CHECKS: [&str; 10] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "panic",
    "unreachable",
    "todo",
    "unimplemented",
];

/// Others whose arguments are expressions.
const OUTPUT: [&str; 8] =
    ["println", "print", "eprintln", "eprint", "format", "write", "writeln", "dbg"];

/// The last word of the macro's path.
pub fn name(call: &Macro) -> String {
    call.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

pub fn is_known(call: &Macro) -> bool {
    let name = name(call);
    CHECKS.contains(&name.as_str()) || OUTPUT.contains(&name.as_str()) || name == "atomic"
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(own) if own == word)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(own) if own.as_char() == mark)
}

/// `tokens` without the invisible groups that `macro_rules!` puts around a path or an attribute.
pub fn flattened(tokens: TokenStream) -> Vec<TokenTree> {
    let parts = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            flattened(group.stream())
        }
        other => vec![other],
    });
    parts.collect()
}

/// Whether `name` is raw without need, so that its variable has two spellings.
fn has_two_spellings(name: &Ident) -> bool {
    name.to_string().strip_prefix("r#").is_some_and(|plain| syn::parse_str::<Ident>(plain).is_ok())
}

/// Whether there is a macro in `pattern`. That may bind any name, whatever it is called.
pub fn is_in_pattern(pattern: &Pat) -> bool {
    nodes(pattern).any(|node| matches!(node, Node::Macro(_)))
}

/// Whether `tokens` may mean more than they show: a macro may bind or use any name, `r#i` may hide
/// `i`, and `cfg` may remove a `let` or an assignment.
pub fn has_opaque_code(tokens: TokenStream) -> bool {
    let tokens = flattened(tokens);
    let is_plain = |name: &Ident, before: &[TokenTree]| match before {
        [.., TokenTree::Ident(_), first, second, _, _, colon]
            if [first, second, colon].iter().all(|mark| is_mark(mark, ':')) =>
        {
            false
        }
        [.., package, _, colon] if is_mark(colon, ':') => is_word(package, "omp"),
        // A keyword, as in `if !(a && b)`, does not parse as a name.
        _ if syn::parse2::<Ident>(name.to_token_stream()).is_err() => true,
        _ => name == "atomic" || CHECKS.iter().any(|check| name == check),
    };
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else {
            return matches!(token, TokenTree::Ident(name) if has_two_spellings(name));
        };
        let is_conditional = |first| is_word(&first, "cfg") || is_word(&first, "cfg_attr");
        let hides = match &tokens[..at] {
            [before @ .., TokenTree::Ident(name), bang] if is_mark(bang, '!') => {
                !is_plain(name, before)
            }
            [.., pound] if is_mark(pound, '#') => {
                flattened(group.stream()).into_iter().next().is_some_and(is_conditional)
            }
            _ => false,
        };
        hides || has_opaque_code(group.stream())
    })
}

/// The arguments, if they look like expressions.
pub fn arguments(call: &Macro) -> Option<Punctuated<Expr, Token![,]>> {
    call.parse_body_with(Punctuated::parse_terminated).ok()
}

/// The names that a format string mentions, as in `{x}` or `{x:.2}`.
pub fn inline_arguments(format: &LitStr) -> Vec<Ident> {
    let text = format.value().replace("{{", "");
    let names = text.split('{').skip(1).filter_map(|piece| piece.split([':', '}']).next());
    let names = names.filter_map(|name| syn::parse_str::<Ident>(name).ok());
    names.map(|name| Ident::new(&name.to_string(), format.span())).collect()
}

/// The words in `tokens` that might be variables.
pub fn names_in(tokens: TokenStream) -> Vec<Ident> {
    let (mut names, mut after_dot, mut in_range) = (Vec::new(), false, false);
    for token in tokens {
        let was_after_dot = std::mem::take(&mut after_dot);
        match token {
            TokenTree::Ident(name) if !was_after_dot => names.push(name),
            TokenTree::Group(group) => names.extend(names_in(group.stream())),
            TokenTree::Literal(literal) => {
                if let syn::Lit::Str(format) = syn::Lit::new(literal) {
                    names.extend(inline_arguments(&format));
                }
            }
            TokenTree::Punct(dot) if dot.as_char() == '.' => {
                after_dot = !in_range && dot.spacing() == Spacing::Alone;
                in_range = dot.spacing() == Spacing::Joint;
                continue;
            }
            _ => {}
        }
        in_range = false;
    }
    names
}
