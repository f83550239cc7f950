//! From text to a tree that remembers where each part was written.

use std::ops::Range;

use super::token::{self, SyntaxError, Token};
use super::{Binary, Unary};
use crate::units::TimeUnit;

pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub struct Syntax<'a> {
    pub term: Term<'a>,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Term<'a> {
    Number(f64),
    Duration(f64, TimeUnit),
    Name(&'a str),
    Quoted(&'a str),
    /// Names joined by dots.
    Path(Vec<&'a str>),
    Call(&'a str, Vec<Syntax<'a>>),
    Unary(Unary, Box<Syntax<'a>>),
    Chain(Box<Syntax<'a>>, Vec<(Binary, Syntax<'a>)>),
}

type Parsed<T> = Result<T, SyntaxError>;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Loosest,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Power,
}

pub fn parse(text: &str) -> Parsed<Syntax<'_>> {
    let (token, span) = token::next(text, 0)?;
    let mut parser = Parser { text, token, span, end_of_last: 0, depth: 0 };
    let syntax = parser.tighter_than(Binding::Loosest)?;
    match parser.token {
        Token::End => Ok(syntax),
        Token::Mark(",") => Err(parser.error("unexpected `,`; decimals take a point, as in `1.5`")),
        _ => Err(parser.expected("an operator such as `+` or `*`")),
    }
}

/// A plain number, or a duration such as `90min` if there is a unit to turn it into.
pub fn length_of_time(text: &str, unit: Option<TimeUnit>) -> Option<f64> {
    match parse(text).ok()?.term {
        Term::Number(length) => Some(length),
        Term::Duration(length, written) => Some(unit?.count(length, written.seconds())),
        _ => None,
    }
}

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    span: Range<usize>,
    end_of_last: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Parsed<()> {
        self.end_of_last = self.span.end;
        (self.token, self.span) = token::next(self.text, self.span.end)?;
        Ok(())
    }

    fn take(&mut self, mark: &'static str) -> Parsed<bool> {
        let found = self.token == Token::Mark(mark);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn close(&mut self) -> Parsed<()> {
        if self.take(")")? { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { span: self.span.clone(), message: message.into() }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        match self.token {
            Token::End => self.error(format!("the expression ends where {what} should be")),
            _ => self
                .error(format!("expected {what}, but found `{}`", &self.text[self.span.clone()])),
        }
    }

    fn operator(&self) -> Option<(Binary, Binding)> {
        let (Token::Word(text) | Token::Mark(text)) = self.token else { return None };
        Some(match text {
            "or" => (Binary::Or, Binding::Or),
            "and" => (Binary::And, Binding::And),
            "==" => (Binary::Equal, Binding::Comparison),
            "!=" => (Binary::Unequal, Binding::Comparison),
            "<" => (Binary::Less, Binding::Comparison),
            "<=" => (Binary::AtMost, Binding::Comparison),
            ">" => (Binary::Greater, Binding::Comparison),
            ">=" => (Binary::AtLeast, Binding::Comparison),
            "+" => (Binary::Add, Binding::Sum),
            "-" => (Binary::Subtract, Binding::Sum),
            "*" => (Binary::Multiply, Binding::Product),
            "/" => (Binary::Divide, Binding::Product),
            "%" => (Binary::Remainder, Binding::Product),
            "^" => (Binary::Power, Binding::Power),
            _ => return None,
        })
    }

    fn tighter_than(&mut self, floor: Binding) -> Parsed<Syntax<'a>> {
        if self.depth > MAX_DEPTH {
            return Err(self.error(format!("the expression is nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let start = self.span.start;
        let first = Syntax { term: self.operand()?, span: start..self.end_of_last };
        let (mut rest, mut previous) = (Vec::new(), floor);
        while let Some((operator, binding)) =
            self.operator().filter(|&(_, binding)| binding > floor)
        {
            if binding == Binding::Comparison && previous == binding {
                return Err(self.error("comparisons do not chain; write `a < b and b < c`"));
            }
            self.advance()?;
            // Powers group to the right.
            let floor = if binding == Binding::Power { Binding::Product } else { binding };
            rest.push((operator, self.tighter_than(floor)?));
            previous = binding;
        }
        self.depth -= 1;
        Ok(if rest.is_empty() {
            first
        } else {
            Syntax { term: Term::Chain(first.into(), rest), span: start..self.end_of_last }
        })
    }

    fn operand(&mut self) -> Parsed<Term<'a>> {
        let token = self.token;
        if token == Token::End
            || matches!(token, Token::Mark(mark) if !["-", "+", "("].contains(&mark))
        {
            return Err(self.expected("a number or a name"));
        }
        self.advance()?;
        match token {
            Token::Number(number) => self.number(number),
            Token::Word("not") => {
                Ok(Term::Unary(Unary::Not, self.tighter_than(Binding::And)?.into()))
            }
            Token::Word(name) if self.take("(")? => self.call(name),
            Token::Word(name) | Token::Quoted(name) if self.token == Token::Mark(".") => {
                self.path(name)
            }
            Token::Word(name) => Ok(Term::Name(name)),
            Token::Quoted(name) => Ok(Term::Quoted(name)),
            Token::Mark("-") => {
                Ok(Term::Unary(Unary::Negate, self.tighter_than(Binding::Product)?.into()))
            }
            Token::Mark("+") => Ok(self.tighter_than(Binding::Product)?.term),
            Token::Mark(_) | Token::End => {
                let inner = self.tighter_than(Binding::Loosest)?;
                self.close().map(|()| inner.term)
            }
        }
    }

    fn number(&mut self, number: f64) -> Parsed<Term<'a>> {
        let (Token::Word(word), None) = (self.token, self.operator()) else {
            return Ok(Term::Number(number));
        };
        let Some(unit) = TimeUnit::named(&word.to_lowercase()) else {
            let advice =
                "use `s`, `min`, `h` or `d`, as in `1h + 30min`, or put an operator before it";
            return Err(self.error(format!("`{word}` is not a unit; {advice}")));
        };
        self.advance().map(|()| Term::Duration(number, unit))
    }

    fn call(&mut self, name: &'a str) -> Parsed<Term<'a>> {
        let mut arguments = vec![self.tighter_than(Binding::Loosest)?];
        while self.take(",")? {
            arguments.push(self.tighter_than(Binding::Loosest)?);
        }
        self.close().map(|()| Term::Call(name, arguments))
    }

    fn path(&mut self, first: &'a str) -> Parsed<Term<'a>> {
        let mut names = vec![first];
        while self.take(".")? {
            let (Token::Word(name) | Token::Quoted(name)) = self.token else {
                return Err(self.expected("a name"));
            };
            names.push(name);
            self.advance()?;
        }
        Ok(Term::Path(names))
    }
}
