//! A web server on loopback whose every answer a test writes.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request(Vec<String>);

impl Request {
    fn read(stream: &TcpStream) -> Request {
        Request(
            BufReader::new(stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect(),
        )
    }

    pub fn method(&self) -> &str {
        self.0[0].split(' ').next().unwrap()
    }

    pub fn path(&self) -> &str {
        self.0[0].split(' ').nth(1).unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .filter_map(|line| line.split_once(": "))
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }
}

/// Each header ends with CRLF.
pub fn answer(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
        body.as_ref().len()
    );
    [head.as_bytes(), body.as_ref()].concat()
}

pub struct Server {
    pub origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `respond` is also told how often the path has been asked for before. No bytes mean a stall.
    pub fn start(respond: impl Fn(&Request, usize) -> Vec<u8> + Send + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Server {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let mut request = Request::read(&stream);
                // As a proxy, it answers in place of the site.
                if request.method() == "CONNECT" {
                    requests.lock().unwrap().push(request);
                    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                    request = Request::read(&stream);
                }
                let earlier = requests
                    .lock()
                    .unwrap()
                    .iter()
                    .filter(|other| other.path() == request.path())
                    .count();
                requests.lock().unwrap().push(request.clone());
                match respond(&request, earlier) {
                    bytes if bytes.is_empty() => stalled.push(stream),
                    bytes => drop(stream.write_all(&bytes)),
                }
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
