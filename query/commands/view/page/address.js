// The place in the page, kept in its address so that reloading, Back and a copied link lead to it.

/**
 * @typedef {object} Place
 * @property {string} id As Model.findId takes it. Empty for where its failure opens.
 * @property {number} failure The index of the one in the banner; -1 for that of the row.
 * @property {number} suspect From 1; 0 for none.
 * @property {string} search
 */

// Browsers refuse to change the address more than about twenty times a second.
const SHORTEST_INTERVAL_MS = 100;

export class Address {
  /** @type {string | undefined} */
  #lastGesture;
  #timer = 0;
  /** @type {string | undefined} */
  #waiting;
  #followed = location.hash;

  /** @param {(place: Place) => void} follow Is called when the reader changes the address. */
  constructor(follow) {
    for (const name of ['popstate', 'hashchange']) {
      addEventListener(name, () => {
        if (location.hash === this.#followed) return;
        this.#followed = location.hash;
        this.#lastGesture = this.#waiting = undefined;
        follow(this.read());
      });
    }
  }

  /** @returns {Place} */
  read() {
    const [id, ...rest] = location.hash.slice(1).split('&');
    const settings = new URLSearchParams(rest.join('&'));
    return {
      id,
      failure: Number(settings.get('failure') ?? 0) - 1,
      suspect: Number(settings.get('suspect') ?? 0),
      search: settings.get('search') ?? '',
    };
  }

  /**
   * @param {Place} place
   * @param {string} [gesture] Changes in a row by one gesture, such as typing, are one step for Back.
   */
  write({id, failure, suspect, search}, gesture) {
    const settings = Object.entries({failure: failure + 1, suspect, search}).filter(([, value]) => value);
    const hash = `#${[id, String(new URLSearchParams(settings.map(([name, value]) => [name, String(value)])))].join('&').replace(/&$/, '')}`;
    if (hash === (this.#waiting ?? location.hash)) return;
    if (gesture !== undefined && gesture === this.#lastGesture) {
      this.#waiting = hash;
      if (!this.#timer) this.#replace();
    } else {
      this.#replace();
      history.pushState(null, '', hash);
      this.#followed = location.hash;
    }
    this.#lastGesture = gesture;
  }

  #replace() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (this.#waiting === undefined) return;
    history.replaceState(null, '', this.#waiting);
    this.#followed = location.hash;
    this.#waiting = undefined;
    this.#timer = setTimeout(() => this.#replace(), SHORTEST_INTERVAL_MS);
  }
}
