// The search and reading services, and a web site. Each service refuses a request that is not as its API asks.
import { listen, replyJson } from '../support/util.ts';

export const BOT_PAGE =
  '<html><head><title>Just a moment...</title></head><body><p>Checking your browser.</p></body></html>';

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const fits = (text, longest) => typeof text === 'string' && text.length > 0 && text.length <= longest;
const upTo = (count, most) => Number.isInteger(count) && count >= 1 && count <= most;

const duckResult = ({ title, url, text }, at) =>
  `<div class="result web-result"><h2><a href="${
    at % 2 ? url : `//duckduckgo.com/l/?uddg=${encodeURIComponent(url)}&amp;rut=1`
  }">${escaped(title)}</a></h2><a class="result__snippet"><b>${escaped(text)}</b></a></div>`;

/** `answer` is given the fake, which holds `hits` or `markdown`. */
const SERVICES = {
  duckduckgo: {
    route: 'POST /html/',
    form: true,
    valid: ({ q, kl }) => fits(q, 499) && kl,
    answer: ({ hits }) =>
      `<html><body><div id="links"><div class="web-result result--ad"><h2><a href="https://ad.test">Ad</a></h2></div>${hits.map(duckResult).join('')}</div></body></html>`,
    botCheck: [202, '<html><body><form id="challenge-form"></form></body></html>'],
  },
  tavily: {
    route: 'POST /search',
    key: 'authorization',
    valid: ({ query, max_results }) => fits(query, 400) && upTo(max_results, 20),
    answer: ({ hits }) => ({ results: hits.map(({ text, ...hit }) => ({ ...hit, content: text, score: 1 })) }),
    error: (error) => ({ detail: { error } }),
  },
  brave: {
    route: 'GET /res/v1/web/search',
    key: 'x-subscription-token',
    valid: ({ q, count }) => fits(q, 400) && upTo(Number(count), 20),
    answer: ({ hits }) => {
      const results = hits.map(({ text, ...hit }) => ({ ...hit, description: `<strong>${escaped(text)}</strong>` }));
      return { type: 'search', web: hits.length ? { results } : undefined };
    },
    error: (detail) => ({ error: { detail } }),
  },
  searxng: {
    route: 'GET /search',
    valid: ({ q, format }) => q && format === 'json',
    answer: ({ hits, silent = [] }) => ({
      results: hits.map(({ text, ...hit }) => ({ ...hit, content: text })),
      unresponsive_engines: silent,
    }),
  },
  deepseek: {
    route: 'POST /v1/tools/search',
    key: 'authorization',
    valid: ({ query, count }) => fits(query, 128) && upTo(count, 50),
    answer: ({ hits }) => ({ results: hits.map(({ text, ...hit }) => ({ ...hit, snippet: text, date: null })) }),
  },
  deepseekFetch: {
    route: 'POST /v1/tools/fetch',
    key: 'authorization',
    valid: ({ url }) => URL.canParse(url),
    answer: ({ markdown }) => ({ content: markdown }),
  },
  firecrawl: {
    route: 'POST /v2/scrape',
    key: 'authorization',
    valid: ({ url, formats, maxAge }) => URL.canParse(url) && formats?.includes('markdown') && maxAge === 0,
    answer: ({ markdown, statusCode = 200 }) => ({ success: true, data: { markdown, metadata: { statusCode } } }),
    error: (error) => ({ success: false, error }),
  },
};

/** `fault` is a status, `'bot'` or `'hang'`. `section` is its part of a config. */
export async function startService(name, state = {}) {
  const {
    route,
    form,
    key,
    valid,
    answer,
    botCheck = [200, BOT_PAGE],
    error = (message) => ({ error: { message } }),
  } = SERVICES[name];
  const fake = { hits: [], markdown: '', fault: undefined, requests: [], ...state };
  const apiKey = `key-of-${name}`;
  const { url } = await listen(({ method, url: path, headers }, body, response) => {
    const reply = (status, content) =>
      typeof content === 'string'
        ? response.writeHead(status, { 'content-type': 'text/html' }).end(content)
        : replyJson(response, status, content);
    const { pathname, searchParams } = new URL(path, 'http://fake');
    if (`${method} ${pathname}` !== route) return reply(404, error('No such route'));
    if (key && headers[key] !== (key === 'authorization' ? `Bearer ${apiKey}` : apiKey))
      return reply(401, error('Bad key'));
    const type = form ? 'application/x-www-form-urlencoded' : 'application/json';
    if (method === 'POST' && !headers['content-type']?.startsWith(type)) return reply(415, error('Bad type'));
    const input =
      method === 'POST' && !form
        ? JSON.parse(body)
        : Object.fromEntries(form ? new URLSearchParams(String(body)) : searchParams);
    fake.requests.push(input);
    if (!valid(input)) return reply(400, error('Bad request'));
    if (/(^|\s)!\w/.test(input.q ?? '') && name !== 'brave') return reply(303, '');
    if (fake.fault === 'hang') return;
    if (fake.fault === 'bot') return reply(...botCheck);
    return fake.fault ? reply(fake.fault, error('Out of order')) : reply(200, answer(fake));
  });
  return Object.assign(fake, { section: { baseUrl: url, ...(key && { apiKey }) } });
}

/** A page is `[status, headers, body]`, or a function of the response. `seen` lists host and path of each request. */
export async function startSite(pages) {
  const seen = [];
  const { url } = await listen((request, _body, response) => {
    seen.push(request.headers.host + request.url);
    const page = pages[request.url] ?? [404, {}, ''];
    return typeof page === 'function' ? page(response) : response.writeHead(page[0], page[1]).end(page[2]);
  });
  return { url, port: Number(new URL(url).port), seen, pages };
}

export const served = (type, body) => [200, { 'content-type': type }, body];
export const redirect = (location) => [302, { location }, ''];
