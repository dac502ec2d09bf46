// Usage: node firefox_smoke.js FIREFOX_PATH URL
// Opens each tab in Firefox and prints {results: {TAB: TEXT}, errors} as JSON, for the tests in tests/web.
// Playwright needs its own build of Firefox; Puppeteer drives any build through WebDriver BiDi.

import { launch } from "puppeteer-core";

const TIMEOUT_MS = 120_000;
const [executablePath, url] = process.argv.slice(2);
const report = { results: {}, errors: [] };

const browser = await launch({ browser: "firefox", executablePath, timeout: TIMEOUT_MS });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  page.on("pageerror", (error) => report.errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && report.errors.push(message.text()));
  await page.goto(url);
  await page.waitForSelector("[role=tab]");
  for (const tab of await page.$$("[role=tab]")) {
    await tab.click();
    const { id, title } = await tab.evaluate(({ id, textContent }) => ({ id, title: textContent }));
    const results = await page.waitForSelector(`[aria-labelledby=${id}] .results[aria-busy=false]`);
    report.results[title] = await results.evaluate(({ textContent }) => textContent);
  }
} finally {
  await browser.close();
}
console.log(JSON.stringify(report));
