//! Mistakes in a model, and showing them with their place underlined.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

const MOST_SHOWN: usize = 30;

/// The model file, or one override from the command line.
#[derive(Clone, Debug)]
pub struct Text {
    pub name: String,
    pub content: Arc<str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// 0 for the model file, then the overrides in order.
    pub text: u32,
    pub start: u32,
    pub end: u32,
    /// The row, if what stands here names a file and the trouble is in that. Otherwise 0.
    pub row: u32,
}

impl Span {
    /// A range of bytes counted from this span's start.
    pub fn part(self, range: Range<usize>) -> Self {
        Self { start: self.start + range.start as u32, end: self.start + range.end as u32, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    pub help: String,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: help.into() }
    }

    /// From a message of the table reader's, which ends in its advice.
    pub fn of_text(span: Span, text: &str) -> Self {
        let (message, help) = text.rsplit_once("; ").unwrap_or((text, ""));
        Self::new(span, message, help)
    }
}

/// Everything that is wrong with a model.
#[derive(Clone, Debug)]
pub struct Mistakes {
    problems: Vec<Problem>,
    texts: Vec<Text>,
}

impl Mistakes {
    pub(super) fn new(mut problems: Vec<Problem>, texts: Vec<Text>) -> Self {
        problems.sort_by_key(|problem| problem.span);
        problems.dedup_by(|a, b| a.span == b.span && a.help == b.help);
        Self { problems, texts }
    }

    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let mut shown: Vec<_> = self
            .problems
            .iter()
            .take(MOST_SHOWN)
            .map(|problem| self.show(problem, renderer))
            .collect();
        if self.problems.len() > MOST_SHOWN {
            shown.push("There are more mistakes than these.".to_owned());
        }
        shown.join("\n\n")
    }

    fn show(&self, Problem { span, message, help }: &Problem, renderer: &Renderer) -> String {
        let Text { name, content } = &self.texts[span.text as usize];
        let start = content.floor_char_boundary(span.start as usize);
        let line_end =
            content[start..].find(['\r', '\n']).map_or(content.len(), |length| start + length);
        let end = content.ceil_char_boundary(span.end as usize).clamp(start, line_end);
        // Only the one line is passed on, so that a mistake in a huge file is shown quickly.
        let line_start = content[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let snippet = Snippet::source(&content[line_start..line_end])
            .line_start(1 + content[..line_start].bytes().filter(|&byte| byte == b'\n').count())
            .path(name)
            .annotation(AnnotationKind::Primary.span(start - line_start..end - line_start));
        let help = (!help.is_empty()).then(|| Level::HELP.message(crate::text::printable(help)));
        let message = if span.row > 0 {
            format!("in row {} of the file, {message}", span.row)
        } else {
            message.clone()
        };
        renderer.render(&[Level::ERROR.primary_title(message).element(snippet).elements(help)])
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Mistakes {}
