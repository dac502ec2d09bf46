// The light or dark theme: the system preference, unless the user has selected the other.

import { createContext } from "preact";
import { useEffect, useState } from "preact/hooks";

const STORAGE_KEY = "dicewright.theme";
const darkModeQuery = matchMedia("(prefers-color-scheme: dark)");
const getSystemTheme = () => (darkModeQuery.matches ? "dark" : "light");

export const ThemeContext = createContext("light");

function loadTheme() {
  try {
    return localStorage.getItem(STORAGE_KEY)?.match(/^(light|dark)$/)?.[0] ?? getSystemTheme();
  } catch {
    return getSystemTheme(); // storage is disabled
  }
}

export function useTheme() {
  const [theme, setTheme] = useState(loadTheme);
  useEffect(() => darkModeQuery.addEventListener("change", () => setTheme(loadTheme())), []);
  document.documentElement.dataset.theme = theme;
  function selectTheme(newTheme) {
    setTheme(newTheme);
    if (newTheme === getSystemTheme()) localStorage.removeItem(STORAGE_KEY);
    else localStorage.setItem(STORAGE_KEY, newTheme);
  }
  return [theme, selectTheme];
}
