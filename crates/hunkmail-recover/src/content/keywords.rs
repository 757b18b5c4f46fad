//! CVS's keywords. A hook mails them expanded or not, as it is set up, so they are all collapsed,
//! as by `cvs checkout -kk`.

use std::borrow::Cow;

const KEYWORDS: &[&str] = &[
    "Author",
    "CVSHeader",
    "Date",
    "Header",
    "Id",
    "Locker",
    "Log",
    "Name",
    "RCSfile",
    "Revision",
    "Source",
    "State",
];

/// The line with `$Id$` for each `$Id: lamp.c,v 1.2 … $`.
pub fn collapsed(line: &[u8]) -> Cow<'_, [u8]> {
    if !line.contains(&b'$') {
        return line.into();
    }
    let mut result = Vec::with_capacity(line.len());
    let mut pieces = line.split(|byte| *byte == b'$').peekable();
    result.extend(pieces.next().unwrap_or_default());
    while let Some(piece) = pieces.next() {
        result.push(b'$');
        match expanded_keyword(piece) {
            Some(keyword) if pieces.peek().is_some() => result.extend(keyword.as_bytes()),
            _ => result.extend(piece),
        }
    }
    result.into()
}

fn expanded_keyword(piece: &[u8]) -> Option<&'static str> {
    KEYWORDS.iter().copied().find(|keyword| {
        let value = piece.strip_prefix(keyword.as_bytes());
        value.is_some_and(|value| value.starts_with(b":"))
    })
}

#[cfg(test)]
mod tests {
    use super::collapsed;

    #[test]
    fn only_a_closed_keyword_loses_its_value() {
        for (line, want) in [
            ("/* $Id: a.c,v 1.2 ada Exp $ */\n", "/* $Id$ */\n"),
            ("$Date: 2004/03/14 $ $Revision: 1.2 $", "$Date$ $Revision$"),
            ("$Id$ costs $5", "$Id$ costs $5"),
            ("$Id: never closed\n", "$Id: never closed\n"),
            ("$Identity: a $", "$Identity: a $"),
        ] {
            assert_eq!(collapsed(line.as_bytes()), want.as_bytes());
        }
    }
}
