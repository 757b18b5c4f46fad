//! A web server on loopback whose every answer a test writes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use super::sandbox::Sandbox;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// How often this path was asked for before.
    pub earlier: usize,
    pub arrived: Instant,
    pub header_lines: Vec<String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(stream: &mut dyn Read) -> io::Result<Request> {
        let mut stream = BufReader::new(stream);
        let mut lines = stream.by_ref().lines().map_while(Result::ok);
        let first_line = lines.next().unwrap_or_default();
        let [method, path, _] = first_line.split(' ').collect::<Vec<_>>()[..] else {
            return Err(io::ErrorKind::UnexpectedEof.into());
        };
        let mut request = Request {
            method: method.into(),
            path: path.into(),
            earlier: 0,
            arrived: Instant::now(),
            header_lines: lines.take_while(|line| !line.is_empty()).collect(),
            body: Vec::new(),
        };
        let length = request.header("content-length").unwrap_or("0");
        let mut body = stream.take(length.parse().unwrap());
        body.read_to_end(&mut request.body)?;
        Ok(request)
    }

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

    /// The whole answer of the server at `origin`. HTTP/1.0 rules out chunks.
    pub fn pass_to(&self, origin: &str) -> io::Result<Vec<u8>> {
        let mut stream = TcpStream::connect(origin.trim_start_matches("http://"))?;
        let headers = self.header_lines.join("\r\n");
        let head = format!(
            "{} {} HTTP/1.0\r\n{headers}\r\n\r\n",
            self.method, self.path
        );
        stream.write_all(&[head.as_bytes(), &self.body].concat())?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer)?;
        Ok(answer)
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

/// An answer whose body ends with the connection.
pub fn open_ended(headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("HTTP/1.0 200 OK\r\n{headers}\r\n");
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn tag_of(file: &[u8]) -> String {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    format!("\"{:x}\"", hasher.hash_one(file))
}

/// As a web server answers for a file on its disk.
pub fn static_file(request: &Request, file: impl AsRef<[u8]>) -> Vec<u8> {
    let file = file.as_ref();
    let tag = tag_of(file);
    let headers = format!("ETag: {tag}\r\n");
    if request.header("if-none-match") == Some(&tag) {
        return answer(304, &headers, "");
    }
    let is_same_file = request.header("if-range").is_none_or(|known| known == tag);
    let Some(range) = request.header("range").filter(|_| is_same_file) else {
        return answer(200, &headers, file);
    };
    let start = range.trim_start_matches("bytes=").trim_end_matches('-');
    let (start, length) = (start.parse::<usize>().unwrap(), file.len());
    if start >= length {
        return answer(416, "", "");
    }
    let range = format!("Content-Range: bytes {start}-{}/{length}\r\n", length - 1);
    answer(206, &(headers + &range), &file[start..])
}

#[derive(Clone)]
pub struct Server {
    pub origin: String,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(respond: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Server {
        Server::serve(move |request, stream| {
            let bytes = respond(request);
            if bytes == STALL {
                return stream.read_to_end(&mut Vec::new()).map(drop);
            }
            stream.write_all(&bytes)
        })
    }

    /// Passes each request on to `origin`, unless `intercept` answers it.
    pub fn in_front_of(
        origin: &str,
        intercept: impl Fn(&Request) -> Option<Vec<u8>> + Send + Sync + 'static,
    ) -> Server {
        let origin = origin.to_string();
        Server::start(move |request| {
            intercept(request).unwrap_or_else(|| request.pass_to(&origin).unwrap())
        })
    }

    /// `respond` has the connection to itself. It fails if the client hangs up, which is no fault.
    pub fn serve(
        respond: impl Fn(&Request, &mut TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Server {
        let log = Arc::<Mutex<Vec<Request>>>::default();
        let requests = log.clone();
        let address = listen(move |mut stream| {
            let mut request = Request::read(&mut stream)?;
            let mut requests = requests.lock().unwrap();
            let earlier = requests.iter().filter(|other| other.path == request.path);
            request.earlier = earlier.count();
            requests.push(request.clone());
            drop(requests);
            respond(&request, &mut stream)
        });
        let origin = format!("http://{address}");
        Server { origin, log }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// A new archive that has fetched the path.
    #[track_caller]
    pub fn mirror(&self, path: &str) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.run(&["fetch", &self.url(path)]).ok();
        sandbox
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    pub fn requests_for(&self, path: &str) -> Vec<Request> {
        let mut requests = self.requests();
        requests.retain(|request| request.path == path);
        requests
    }

    /// The paths that are asked for while `work` runs.
    pub fn paths_during<T>(&self, work: impl FnOnce() -> T) -> Vec<String> {
        let before = self.requests().len();
        work();
        let during = self.requests().into_iter().skip(before);
        during.map(|request| request.path).collect()
    }
}

/// Gives each connection a thread. Returns the address, as `HOST:PORT`.
pub fn listen(serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let serve = Arc::new(serve);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let serve = serve.clone();
            thread::spawn(move || serve(stream));
        }
    });
    address
}
