//! Reduces HTML to tables, plain formatting and MathML. It is written anew from its tokens, so nothing else can pass.

use std::cell::RefCell;

use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts, states::RawKind,
};

const TAGS: &str = "table thead tbody tfoot tr th td caption p div pre code b i em strong sub sup small ul ol li dl dt \
    dd h1 h2 h3 h4 h5 h6 blockquote math mrow mi mn mo ms mtext mspace mfrac msqrt mroot msub msup msubsup munder mover \
    munderover mmultiscripts mprescripts mtable mtr mtd mstyle mpadded mphantom";
const ATTRIBUTES: &str = "colspan rowspan display displaystyle scriptlevel mathvariant stretchy symmetric largeop \
    movablelimits accent accentunder linethickness minsize maxsize lspace rspace form width";
const MAX_DEPTH: usize = 100;

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// On one line, so that it can stand in Markdown too.
pub fn reduced(html: &str) -> String {
    let (tokenizer, input) = (Tokenizer::new(Sink::default(), TokenizerOpts::default()), BufferQueue::default());
    input.push_back(html.into());
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    let mut kept = tokenizer.sink.0.take();
    kept.close_to(0);
    kept.html.trim().to_owned()
}

#[derive(Default)]
struct Sink(RefCell<Kept>);

#[derive(Default)]
struct Kept {
    html: String,
    open: Vec<&'static str>,
    is_hidden: bool,
}

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _: u64) -> TokenSinkResult<()> {
        let mut kept = self.0.borrow_mut();
        match token {
            Token::TagToken(tag) => {
                let is_code = matches!(&*tag.name, "script" | "style" | "title" | "iframe" | "noscript" | "textarea");
                kept.is_hidden = is_code && tag.kind == TagKind::StartTag;
                if kept.is_hidden {
                    return TokenSinkResult::RawData(RawKind::Rawtext);
                }
                kept.tag(&tag);
            }
            Token::CharacterTokens(text) if !kept.is_hidden => {
                let line_end = if kept.open.contains(&"pre") { "&#10;" } else { " " };
                kept.html += &escaped(&text).replace(['\n', '\r'], line_end);
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

impl Kept {
    fn tag(&mut self, tag: &Tag) {
        match (TAGS.split(' ').find(|name| *name == &*tag.name), tag.kind) {
            (Some(name), TagKind::StartTag) if self.open.len() < MAX_DEPTH => {
                self.html += &format!("<{name}");
                for attribute in tag.attrs.iter().filter(|it| ATTRIBUTES.split(' ').any(|name| name == &*it.name.local))
                {
                    let value = escaped(&attribute.value).replace(['\n', '\r'], " ");
                    self.html += &format!(" {}=\"{value}\"", &*attribute.name.local);
                }
                self.html.push('>');
                self.open.push(name);
                if tag.self_closing {
                    self.close_to(self.open.len() - 1);
                }
            }
            (Some(name), TagKind::EndTag) => {
                if let Some(depth) = self.open.iter().rposition(|open| *open == name) {
                    self.close_to(depth);
                }
            }
            (None, TagKind::StartTag) if &*tag.name == "br" => self.html += "<br>",
            _ => {}
        }
    }

    fn close_to(&mut self, depth: usize) {
        self.html.extend(self.open.drain(depth..).rev().map(|name| format!("</{name}>")));
    }
}
