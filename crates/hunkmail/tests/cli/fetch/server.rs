//! A web server on loopback whose every answer a test writes.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// How often this path was asked for before.
    pub earlier: usize,
    pub arrived: Instant,
    header_lines: Vec<String>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        for line in &self.header_lines {
            if let Some((key, value)) = line.split_once(": ")
                && key.eq_ignore_ascii_case(name)
            {
                return Some(value);
            }
        }
        None
    }
}

/// An answer without bytes, after which the server keeps the connection open.
pub const STALL: Vec<u8> = Vec::new();

/// Each of `headers` ends with CRLF.
pub fn answer(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
    );
    [head.as_bytes(), body].concat()
}

#[derive(Clone)]
pub struct Server {
    pub origin: String,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(respond: impl Fn(&Request) -> Vec<u8> + Send + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            log: Arc::default(),
        };
        let serving = server.clone();
        std::thread::spawn(move || serving.serve(&listener, respond));
        server
    }

    fn serve(&self, listener: &TcpListener, respond: impl Fn(&Request) -> Vec<u8>) {
        let mut stalled = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let mut request = self.receive(&stream);
            // As a proxy, it answers in place of the site.
            if request.method == "CONNECT" {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                request = self.receive(&stream);
            }
            let bytes = respond(&request);
            if bytes == STALL {
                stalled.push(stream);
            } else {
                // A client that wants only the start of a file hangs up early.
                let _ = stream.write_all(&bytes);
            }
        }
    }

    fn receive(&self, stream: &TcpStream) -> Request {
        let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
        let first_line = lines.next().unwrap();
        let words: Vec<&str> = first_line.split(' ').collect();
        let request = Request {
            method: words[0].into(),
            path: words[1].into(),
            earlier: self.requests_for(words[1]).len(),
            arrived: Instant::now(),
            header_lines: lines.take_while(|line| !line.is_empty()).collect(),
        };
        self.log.lock().unwrap().push(request.clone());
        request
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    pub fn requests_for(&self, path: &str) -> Vec<Request> {
        let mut requests = self.requests();
        requests.retain(|request| request.path == path);
        requests
    }
}
