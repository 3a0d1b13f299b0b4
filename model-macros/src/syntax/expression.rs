//! Expressions, by precedence.

use proc_macro2::{Delimiter, Literal, TokenTree};
use syn::{Lit, Result};

use super::tokens::Tokens;
use super::{Definition, Expression, Form, Name, Operator, Place, Precedence};

/// The conditions and bodies of `if` and each `else if`, then the body of any `else`.
type Branches<T> = (Vec<(Expression, T)>, Option<T>);

/// What to write for an operator of another language.
fn foreign_operator(operator: &str) -> Option<&'static str> {
    Some(match operator {
        "^" => "`^` is not a power in Rust, and binds looser than `+`; write `pow(x, 2)`",
        "**" => "`**` is not an operator; write `pow(x, 2)`",
        "%" => {
            "`%` is not an operator here; write `dot(x, beta)` for a matrix product, or `x - n * \
             floor(x / n)` for a remainder"
        }
        "@" => "`@` is not an operator; write `dot(x, beta)`",
        "&" | "and" => "this is not an operator here; write `&&`",
        "|" | "or" => "this is not an operator here; write `||`",
        "?" => {
            "`?` has no meaning here; write `if c { a } else { b }` to choose, or `data y = \
             expr?;` for Rust"
        }
        "..." => "`...` is not a range; write `..` or `..=`",
        _ => return None,
    })
}

fn literal(token: Literal, place: Place) -> Result<Form> {
    let (spelling, literal) = (token.to_string(), Lit::new(token));
    let (digits, suffix) = match &literal {
        Lit::Str(text) => return Ok(Form::Text(text.value())),
        Lit::Char(letter) => return Ok(Form::Text(letter.value().into())),
        Lit::Int(number) => (number.base10_digits(), number.suffix()),
        Lit::Float(number) => (number.base10_digits(), number.suffix()),
        _ => return Err(place.error("expected a number or a string")),
    };
    let is_type = suffix
        .strip_prefix(['f', 'i', 'u'])
        .is_some_and(|bits| ["8", "16", "32", "64", "128", "size"].contains(&bits));
    if !suffix.is_empty() && !is_type {
        return Err(
            place.error(format!("`{spelling}` is not a number; write `{digits} * {suffix}`"))
        );
    }
    match digits.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(Form::Number(number, spelling)),
        _ => Err(place.error("this number is too large for an `f64`; write `INFINITY`")),
    }
}

impl Tokens {
    /// `form`, which runs from `start` to the token just read.
    fn since(&self, start: Place, form: Form) -> Expression {
        Expression { form, place: start.to(self.previous()) }
    }

    /// Parses one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let parsed = self.descend().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    pub fn expression(&mut self) -> Result<Expression> {
        let start = self.place();
        let is_range = |tokens: &Self| matches!(tokens.symbol().as_str(), ".." | "..=");
        let lo = match is_range(self) {
            true => None,
            false => match self.binary(Precedence::Or)? {
                lo if is_range(self) => Some(Box::new(lo)),
                plain => return Ok(plain),
            },
        };
        let inclusive = self.eat("..=") || !self.eat("..");
        let is_open = self.is_empty()
            || self.at_reserved()
            || matches!(self.symbol().as_str(), "~" | "," | ";");
        if is_open && inclusive {
            return Err(self
                .previous()
                .error("`..=` needs an upper end; write `..` to leave it open"));
        }
        let hi = if is_open { None } else { Some(Box::new(self.binary(Precedence::Or)?)) };
        Ok(self.since(start, Form::Range { lo, hi, inclusive }))
    }

    pub fn operator(&self) -> Option<Operator> {
        Operator::spelt(&self.symbol())
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub fn binary(&mut self, loosest: Precedence) -> Result<Expression> {
        let mut left = self.unary()?;
        while let Some(level) = self.operator().map(Operator::precedence).filter(|&l| l >= loosest)
        {
            let mut rest = Vec::new();
            while let Some(operator) = self.operator().filter(|o| o.precedence() == level) {
                if level == Precedence::Comparison && !rest.is_empty() {
                    return self.fail("comparisons cannot be chained; write `a < x && x < b`");
                }
                self.eat(operator.symbol());
                let right = match level {
                    Precedence::Or => self.binary(Precedence::And),
                    Precedence::And => self.binary(Precedence::Comparison),
                    Precedence::Comparison => self.binary(Precedence::Sum),
                    Precedence::Sum => self.binary(Precedence::Product),
                    Precedence::Product => self.unary(),
                };
                rest.push((operator, right?));
            }
            left = self.since(left.place, Form::Chain(Box::new(left), rest));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        let start = self.place();
        let form = if self.eat("-") {
            Form::Negate
        } else if self.eat("!") {
            Form::Not
        } else {
            let depth = self.depth;
            let operand = self.postfix();
            self.depth = depth;
            return operand;
        };
        let operand = self.nested(Self::unary)?;
        Ok(self.since(start, form(Box::new(operand))))
    }

    fn index(&mut self) -> Result<Expression> {
        let index = self.expression()?;
        if self.symbol() == "," {
            return self.fail(
                "a vector takes one index; cross the factors first, as in `data cell: factor = \
                 table.interaction(&[\"a\", \"b\"])?;`",
            );
        }
        Ok(index)
    }

    fn postfix(&mut self) -> Result<Expression> {
        let mut value = self.atom()?;
        loop {
            let start = value.place;
            let form = if let Some(inner) = self.group(Delimiter::Bracket)? {
                Form::Index(Box::new(value), Box::new(inner.whole(Self::index)?))
            } else if self.eat(".") {
                let function = self.name()?;
                let Some(inner) = self.group(Delimiter::Parenthesis)? else {
                    return Err(start.to(function.place).error(format!(
                        "a model cannot read a field; declare `data {function} = \
                         {value}.{function};`"
                    )));
                };
                let arguments = std::iter::once(value).chain(inner.arguments()?).collect();
                Form::Call { function, arguments, is_method: true }
            } else if self.word() == "as" && self.word_at(1) == "f64" {
                self.skip(2);
                continue;
            } else if let Some(cure) = foreign_operator(&(self.symbol() + &self.word())) {
                return self.fail(cure);
            } else if self.group_at(0, Delimiter::Parenthesis).is_some() {
                return self.fail("expected an operator before this; write `*` to multiply");
            } else {
                return Ok(value);
            };
            value = self.since(start, form);
            self.descend()?;
        }
    }

    fn atom(&mut self) -> Result<Expression> {
        let start = self.place();
        let form = if let Some(inner) = self.group(Delimiter::Parenthesis)? {
            Form::Parentheses(Box::new(inner.whole(Self::expression)?))
        } else if let Some(inner) = self.group(Delimiter::None)? {
            let inner = inner.whole(Self::expression)?;
            match inner.form {
                Form::Chain(..) | Form::Range { .. } => Form::Parentheses(Box::new(inner)),
                _ => return Ok(inner),
            }
        } else if let Some(inner) = self.group(Delimiter::Bracket)? {
            Form::List(inner.arguments()?)
        } else if let Some(inner) = self.group(Delimiter::Brace)? {
            inner.whole(Self::block)?
        } else if let Some(TokenTree::Literal(token)) = self.peek_at(0) {
            self.skip(1);
            literal(token, start)?
        } else if self.eat("_") {
            Form::Rest
        } else if self.word() == "if" {
            self.nested(Self::choice)?
        } else if matches!(self.symbol().as_str(), "|" | "||") {
            self.nested(Self::closure)?
        } else if let (".", Some(TokenTree::Literal(digits))) = (&*self.symbol(), self.peek_at(1)) {
            return self.fail(format!("a number begins with a digit; write `0.{digits}`"));
        } else if self.word().is_empty() {
            return self.fail("expected a value, such as a number, a name or a call");
        } else {
            let name = self.path()?;
            match self.group(Delimiter::Parenthesis)? {
                Some(inner) => {
                    Form::Call { function: name, arguments: inner.arguments()?, is_method: false }
                }
                None => Form::Name(name),
            }
        };
        Ok(self.since(start, form))
    }

    /// A name, which may be spelt as a path into `f64`, as `std::f64::consts::PI` is.
    fn path(&mut self) -> Result<Name> {
        let mut name = self.name()?;
        while self.eat("::") {
            let next = self.name()?;
            if !matches!(name.text.as_str(), "std" | "core" | "f64" | "consts") {
                return Err(name.place.to(next.place).error(match next.text.as_str() {
                    "new" => format!("a distribution has no `new`; write `{name}(..)`"),
                    _ => format!(
                        "a model cannot follow a Rust path; declare `data value: scalar = \
                         {name}::{next};`"
                    ),
                }));
            }
            name = next;
        }
        Ok(name)
    }

    /// What `parse` gives, which must use up these tokens.
    pub fn whole<T>(mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = parse(&mut self)?;
        match self.symbol().as_str() {
            _ if self.is_empty() => Ok(parsed),
            "=" => self.fail("unexpected `=`; compare with `==`, and give arguments by position"),
            "," | ";" => self.fail("expected one value here; remove this"),
            ":" => self
                .fail("unexpected `:`; write a range as `lo..hi`, and give arguments by position"),
            _ => self.fail("unexpected token; put an operator or a comma before it"),
        }
    }

    fn arguments(self) -> Result<Vec<Expression>> {
        let argument = |tokens: &mut Self| {
            let first = tokens.expression()?;
            if !tokens.eat("=>") {
                return Ok(first);
            }
            let second = tokens.expression()?;
            Ok(tokens.since(first.place, Form::Arm(Box::new(first), Box::new(second))))
        };
        if self.is_empty() {
            Ok(Vec::new())
        } else {
            self.whole(|tokens| tokens.separated(argument))
        }
    }

    /// What follows `let`.
    pub fn definition(&mut self) -> Result<Definition> {
        if self.word() == "mut" && !self.word_at(1).is_empty() {
            return self.fail("a value in a model never changes; remove `mut`");
        }
        let name = self.typed_name()?;
        self.expect("=", &format!("let {name} = ..;"))?;
        Ok(Definition { name, value: self.expression()? })
    }

    fn typed_name(&mut self) -> Result<Name> {
        let name = self.name()?;
        if self.eat(":") && !self.eat("f64") {
            return self.fail("every number in a model is an `f64`; remove the type");
        }
        Ok(name)
    }

    fn block(&mut self) -> Result<Form> {
        let mut definitions = Vec::new();
        while self.eat("let") {
            definitions.push(self.definition()?);
            self.expect(";", "let name = ..;")?;
        }
        Ok(Form::Block(definitions, Box::new(self.expression()?)))
    }

    /// Takes `if`, `else if` and `else`, with `body` reading what is in each pair of braces.
    pub fn branches<T>(
        &mut self,
        mut body: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Branches<T>> {
        let mut braced = |tokens: &mut Self| match tokens.group_at(0, Delimiter::Brace) {
            Some(_) => body(tokens),
            None if tokens.symbol() == "=" => tokens.fail("unexpected `=`; compare with `==`"),
            None => tokens.fail("expected braces; write `if condition { .. } else { .. }`"),
        };
        let mut arms = Vec::new();
        while self.eat("if") {
            arms.push((self.binary(Precedence::Or)?, braced(self)?));
            if !self.eat("else") {
                return Ok((arms, None));
            }
        }
        Ok((arms, Some(braced(self)?)))
    }

    fn choice(&mut self) -> Result<Form> {
        let start = self.place();
        match self.branches(Self::atom)? {
            (arms, Some(otherwise)) => Ok(Form::If(arms, Box::new(otherwise))),
            _ => Err(start.error("this `if` has no value where it fails; add `else { .. }`")),
        }
    }

    fn closure(&mut self) -> Result<Form> {
        let mut names = Vec::new();
        if !self.eat("||") {
            self.eat("|");
            while !self.eat("|") {
                names.push(self.typed_name()?);
                if self.symbol() != "|" {
                    self.expect(",", "|x, k| x / (k + x)")?;
                }
            }
        }
        Ok(Form::Closure(names, Box::new(self.expression()?)))
    }
}
