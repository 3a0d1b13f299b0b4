//! A cursor over tokens, which keeps count of how deeply they nest.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::Result;
use syn::parse::{ParseStream, Parser};

use super::{Name, Place};

/// How deeply brackets, prefix operators, method calls and closures may nest.
const DEEPEST: usize = 64;

const RESERVED: [&str; 15] = [
    "data", "param", "let", "report", "ode", "from", "start", "weight", "baseline", "loglik",
    "logprior", "random", "by", "at", "scan",
];

/// Symbols of several characters, longest first. `<-` is not one, since `x<-1` is a comparison.
const COMPOUNDS: [&str; 16] = [
    "..=", "...", "..", "==", "!=", "<=", ">=", "&&", "||", "=>", "+=", "-=", "*=", "/=", "**",
    "::",
];

/// The tokens at one level of brackets.
pub struct Tokens {
    /// As they came, for the parts that are Rust.
    trees: Vec<TokenTree>,
    position: usize,
    /// What to underline when they run out before any is read.
    enclosure: Place,
    pub depth: usize,
}

/// The token, without the invisible groups that a `macro_rules!` puts around a lone one.
fn unwrapped(mut tree: TokenTree) -> TokenTree {
    while let TokenTree::Group(group) = &tree
        && group.delimiter() == Delimiter::None
        && let mut inner = group.stream().into_iter()
        && let (Some(only), None) = (inner.next(), inner.next())
    {
        tree = only;
    }
    tree
}

impl Tokens {
    pub fn new(stream: TokenStream, enclosure: Place) -> Self {
        Self { trees: stream.into_iter().collect(), position: 0, enclosure, depth: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.position >= self.trees.len()
    }

    pub fn peek_at(&self, ahead: usize) -> Option<TokenTree> {
        self.trees.get(self.position + ahead).cloned().map(unwrapped)
    }

    pub fn skip(&mut self, count: usize) {
        self.position = (self.position + count).min(self.trees.len());
    }

    /// The next token or symbol, or at the end the last one.
    pub fn place(&self) -> Place {
        let Some(first) = self.peek_at(0) else { return self.previous() };
        let last = self.peek_at(self.symbol().len().saturating_sub(1));
        Place { first: first.span(), last: last.map_or(first.span(), |last| last.span()) }
    }

    pub fn previous(&self) -> Place {
        let previous = self.trees[..self.position].last().cloned();
        previous.map_or(self.enclosure, |tree| Place::of(unwrapped(tree).span()))
    }

    pub fn fail<T>(&self, message: impl std::fmt::Display) -> Result<T> {
        Err(self.place().error(message))
    }

    /// The symbol that begins `ahead` tokens on, or "".
    pub fn symbol_at(&self, ahead: usize) -> String {
        let mut run = String::new();
        while let Some(TokenTree::Punct(punct)) = self.peek_at(ahead + run.len()) {
            run.push(punct.as_char());
            if punct.spacing() == Spacing::Alone || run.len() == 3 {
                break;
            }
        }
        let compound = COMPOUNDS.iter().find(|compound| run.starts_with(*compound));
        run.truncate(compound.map_or(1, |compound| compound.len()));
        run
    }

    pub fn symbol(&self) -> String {
        self.symbol_at(0)
    }

    /// The identifier `ahead` tokens on, with its `r#`, or "".
    pub fn word_at(&self, ahead: usize) -> String {
        match self.peek_at(ahead) {
            Some(TokenTree::Ident(ident)) => ident.to_string(),
            _ => String::new(),
        }
    }

    pub fn word(&self) -> String {
        self.word_at(0)
    }

    pub fn at_reserved(&self) -> bool {
        RESERVED.contains(&self.word().as_str())
    }

    /// Takes this word or symbol if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        let length =
            if self.symbol() == text { text.len() } else { usize::from(self.word() == text) };
        self.skip(length);
        length > 0
    }

    pub fn expect(&mut self, text: &str, example: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else {
            self.fail(format!("expected `{text}`; write `{example}`"))
        }
    }

    pub fn name(&mut self) -> Result<Name> {
        let word = self.word();
        if self.at_reserved() || word == "if" || word == "else" {
            return self.fail(format!(
                "`{word}` is a reserved word; choose another name, or write `r#{word}`"
            ));
        } else if word.is_empty() || word == "_" || word.starts_with('$') {
            return self.fail("expected a name");
        }
        self.skip(1);
        Ok(Name { text: word.trim_start_matches("r#").to_owned(), place: self.previous() })
    }

    pub fn group_at(&self, ahead: usize, delimiter: Delimiter) -> Option<Group> {
        match self.peek_at(ahead) {
            Some(TokenTree::Group(group)) if group.delimiter() == delimiter => Some(group),
            _ => None,
        }
    }

    /// Takes the next token if it is such a group, and gives its contents.
    pub fn group(&mut self, delimiter: Delimiter) -> Result<Option<Tokens>> {
        let Some(group) = self.group_at(0, delimiter) else { return Ok(None) };
        let mut inner = Tokens { depth: self.depth, ..Tokens::new(group.stream(), self.place()) };
        self.skip(1);
        inner.descend()?;
        Ok(Some(inner))
    }

    /// Replaces the next token, if it is an invisible group, with its contents.
    pub fn open_invisible(&mut self) {
        if let Some(group) = self.group_at(0, Delimiter::None) {
            self.trees.splice(self.position..=self.position, group.stream());
        }
    }

    /// Counts one more level of nesting.
    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return self
                .fail(format!("this nests more than {DEEPEST} deep; name its parts with `let`"));
        }
        Ok(())
    }

    /// Items up to the end or to a `;`, with commas between them and perhaps one after.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") && !self.is_empty() && self.symbol() != ";" {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes over doc comments.
    pub fn skip_comments(&mut self) {
        while self.symbol() == "#" {
            let inner = usize::from(self.symbol_at(1) == "!");
            let attribute = self.group_at(1 + inner, Delimiter::Bracket);
            if attribute
                .is_none_or(|group| Tokens::new(group.stream(), self.enclosure).word() != "doc")
            {
                return;
            }
            self.skip(2 + inner);
        }
    }

    /// Takes a Rust expression.
    pub fn rust(&mut self) -> Result<TokenStream> {
        let ends = |tree: &&TokenTree| matches!(tree, TokenTree::Punct(p) if p.as_char() == ';');
        let trees: Vec<_> = self.trees[self.position..].iter().take_while(|t| !ends(t)).collect();
        let left_over = |input: ParseStream| {
            input.parse::<syn::Expr>()?;
            Ok(input.parse::<TokenStream>()?.into_iter().count())
        };
        let Ok(left_over) = left_over.parse2(trees.iter().copied().cloned().collect()) else {
            return self.fail("expected a Rust expression");
        };
        let length = trees.len().saturating_sub(left_over);
        let expression = trees.into_iter().take(length).cloned().collect();
        self.skip(length);
        Ok(expression)
    }
}
