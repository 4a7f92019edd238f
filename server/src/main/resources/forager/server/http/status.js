// Everything from the server reaches the page as a text node, never as markup.
const REFRESH_MILLIS = 3000;
const TABLES_MILLIS = 60000;
const MOST_BARS = 150;
const MOST_ROWS = 1000;

const byId = id => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(child => child != null));
  return made;
}

const cell = (...children) => element('td', {}, ...children);
const figure = (...children) => element('td', {className: 'number'}, ...children);
const note = (...children) => element('small', {}, ...children);
const state = word => element('span', {className: `state ${word}`}, word);
const problem = message => element('p', {className: 'error'}, message);

/** A heading that starts with > stands over figures. */
function table(headings, rows, whenEmpty) {
  if (!rows.length) return element('p', {className: 'empty'}, whenEmpty);
  const heading = text => element('th', {className: text[0] === '>' ? 'number' : ''}, text.replace(/^>/, ''));
  return element('table', {}, element('thead', {}, element('tr', {}, headings.map(heading))), element('tbody', {}, rows.flat()));
}

function row(cells, error) {
  const line = element('tr', {}, cells);
  return error ? [line, element('tr', {}, element('td', {colSpan: cells.length, className: 'detail'}, problem(error)))] : [line];
}

/** Leaves a panel alone while it is the same, so that a selection or a tooltip stays. */
function show(id, content) {
  if (!byId(id).firstChild?.isEqualNode(content)) byId(id).replaceChildren(content);
}

const number = value => value.toLocaleString('en');
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
const someOf = names => names.slice(0, 2).join(', ') + (names.length > 2 ? ` and ${names.length - 2} more` : '');
const clock = time => new Date(time).toLocaleString('sv');

function size(bytes) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power ? `${(bytes / 1024 ** power).toFixed(1)} ${' KMGTP'[power]}B` : `${bytes} B`;
}

function span(millis) {
  const [unit, length] = [['d', 864e5], ['h', 36e5], ['min', 6e4]].find(([, each]) => millis >= 2 * each) ?? ['s', 1000];
  return `${(millis / length).toFixed(millis < 1e4 ? 1 : 0)} ${unit}`;
}

function relative(time) {
  const ahead = new Date(time) - Date.now();
  if (Math.abs(ahead) < 1e4) return ahead > 0 ? 'in a moment' : 'just now';
  return ahead > 0 ? `in ${span(ahead)}` : `${span(-ahead)} ago`;
}

/** A JavaScript number would round a BIGINT or a DECIMAL, so a query's numbers keep their text. */
const exact = (key, value, context) => typeof value === 'number' && context ? JSON.rawJSON(context.source) : value;

async function api(path, options = {}) {
  const token = sessionStorage.getItem('token');
  const headers = {'Content-Type': 'application/json', ...(token && {Authorization: `Bearer ${token}`})};
  const response = await fetch(`api/${path}`, {...options, headers}).catch(() => {
    throw new Error('The server does not answer.');
  });
  byId('login').hidden = response.status !== 401;
  if (response.status === 401) throw new Error(token ? 'That is not this server’s token.' : 'This server needs its token.');
  const body = JSON.parse(await response.text() || '{}', path === 'query' ? exact : undefined);
  if (body.error) throw new Error(body.error);
  return body;
}

const wordFor = status => status === 'unfinished' ? 'running' : status;

function stateOf(pipeline) {
  if (pipeline.running) return 'running';
  return pipeline.error ? 'broken' : wordFor(pipeline['last-run']?.status ?? 'waiting');
}

function showPipelines(pipelines) {
  show('pipelines', table(['Pipeline', 'State', 'Last run', 'Next run'], pipelines.map(pipeline => {
    const last = pipeline['last-run'];
    const next = pipeline['next-run'];
    const schedule = pipeline.schedule ? [element('code', {}, pipeline.schedule), ` ${pipeline.timezone}`] : 'no schedule';
    return row([
      cell(element('b', {}, pipeline.name), pipeline.error && !pipeline.schedule ? null : note(schedule)),
      cell(state(stateOf(pipeline)), last?.failing.length ? note(someOf(last.failing)) : null),
      last ? cell(relative(last.started), note(`${count(last['rows-written'], 'row')}, ${count(last.tables, 'table')}`)) : cell('–'),
      next ? cell(relative(next), note(clock(next))) : cell('–'),
    ], pipeline.error);
  }), 'The folder has no pipeline. Add a .yaml file, and it appears here.'));
  const troubled = pipelines.filter(pipeline => ['broken', 'failed'].includes(stateOf(pipeline))).length;
  byId('summary').textContent = count(pipelines.length, 'pipeline') + (troubled ? `, ${troubled} in need of attention` : '');
}

function showHistory(runs) {
  const onlyFailures = byId('only-failures').checked;
  const shown = runs.filter(run => !onlyFailures || run.status === 'failed').slice(0, 100);
  show('history', table(['Started', 'Pipeline', 'Table', 'State', '>Rows', '>Time'], shown.map(run => row([
    element('td', {title: `Run date ${run['run-date']}`}, clock(run.started)),
    cell(run.pipeline),
    cell(run.table),
    cell(state(wordFor(run.status))),
    figure('rows-written' in run.counts ? number(run.counts['rows-written']) : ''),
    figure(run.finished ? span(new Date(run.finished) - new Date(run.started)) : ''),
  ], run.error)), onlyFailures ? `No failure in the last ${count(runs.length, 'load')}.` : 'Nothing has run yet.'));
}

/** Where there are more partitions than fit, neighbours share a bar. */
function bars(partitions) {
  const step = Math.ceil(partitions.length / MOST_BARS);
  const groups = [];
  for (let at = 0; at < partitions.length; at += step) {
    const group = partitions.slice(at, at + step);
    const name = group.length > 1 ? `${group[0].name} to ${group.at(-1).name}` : group[0].name || 'The whole table';
    groups.push({name, bytes: group.reduce((sum, partition) => sum + partition.bytes, 0)});
  }
  const largest = Math.max(1, ...groups.map(group => group.bytes));
  return element('div', {className: 'bars'}, groups.map(group => {
    const bar = element('i', {title: `${group.name}: ${size(group.bytes)}`});
    bar.style.height = `${100 * group.bytes / largest}%`;
    return bar;
  }));
}

function showTables(tables) {
  show('tables', table(['Table', 'Partitions', '>Size'], tables.map(each => {
    const peek = () => {
      byId('sql').value = `SELECT * FROM \`${each.table.replace('.', '`.`')}\` LIMIT 100`;
      byId('query').requestSubmit();
    };
    const title = each.columns.map(column => `${column.name} ${column.type}`).join('\n');
    const facts = each.partitions[0]?.name ? `${each.format}, ${count(each.partitions.length, 'partition')}` : each.format;
    return row([
      cell(element('button', {className: 'link', title, onclick: peek}, each.table), note(facts)),
      element('td', {className: 'chart'}, bars(each.partitions)),
      figure(each.format === 'view' ? '' : size(each.bytes)),
    ], each.error);
  }), 'The warehouse has no table yet.'));
}

// Listing the tables' files is costly, so it waits for a run to end, or for a minute to pass.
let tablesAsOf;

async function refresh() {
  const showFailure = id => failure => show(id, problem(failure.message));
  let pipelines;
  try {
    pipelines = await api('pipelines');
  } catch (failure) {
    byId('summary').replaceChildren(element('span', {className: 'failed'}, failure.message));
    return;
  }
  showPipelines(pipelines);
  await api(`runs?limit=${byId('only-failures').checked ? 2000 : 100}`).then(showHistory).catch(showFailure('history'));
  const moment = [Math.floor(Date.now() / TABLES_MILLIS), ...pipelines.map(pipeline => pipeline['last-run']?.finished)].join();
  if (moment !== tablesAsOf) {
    tablesAsOf = moment;
    await api('tables').then(showTables).catch(showFailure('tables'));
  }
}

function showResult({columns, rows}) {
  const numeric = columns.map(column => /^(\w*int|float|double|decimal.*)$/.test(column.type));
  const value = (content, column) => element('td', {className: `${numeric[column] ? 'number' : ''} ${content === null ? 'null' : ''}`},
    content === null ? 'NULL' : typeof content === 'object' ? JSON.stringify(content) : String(content));
  show('result', table(columns.map((column, at) => (numeric[at] ? '>' : '') + column.name), rows.map(cells => row(cells.map(value))), 'No rows.'));
}

let runningQuery;

async function runQuery() {
  if (runningQuery) return;
  const started = Date.now();
  runningQuery = crypto.getRandomValues(new Uint32Array(4)).join('-');
  byId('run').disabled = true;
  byId('cancel').hidden = false;
  byId('outcome').textContent = 'Running …';
  try {
    const result = await api('query', {method: 'POST', body: JSON.stringify({sql: byId('sql').value, limit: MOST_ROWS, id: runningQuery})});
    showResult(result);
    byId('outcome').textContent = `${result.truncated ? 'The first ' : ''}${count(result.rows.length, 'row')} in ${span(Date.now() - started)}`;
  } catch (failure) {
    show('result', problem(failure.message));
    byId('outcome').textContent = '';
  }
  runningQuery = null;
  byId('run').disabled = false;
  byId('cancel').hidden = true;
}

function cancelQuery() {
  // It fails only if the query has just ended.
  if (runningQuery) api(`query/${runningQuery}`, {method: 'DELETE', keepalive: true}).catch(() => {});
}

byId('query').onsubmit = event => {
  event.preventDefault();
  runQuery();
};
byId('sql').onkeydown = event => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) byId('query').requestSubmit();
};
byId('login').onsubmit = event => {
  event.preventDefault();
  sessionStorage.setItem('token', byId('token').value.replace(/[^!-~]/g, ''));
  byId('token').value = '';
  refresh();
};
byId('cancel').onclick = window.onpagehide = cancelQuery;
byId('only-failures').onchange = refresh;
byId('zone').textContent = `Times in ${Intl.DateTimeFormat().resolvedOptions().timeZone}`;

for (;;) {
  if (!document.hidden) await refresh();
  await new Promise(wake => setTimeout(wake, REFRESH_MILLIS));
}
