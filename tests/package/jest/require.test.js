const defineCases = require('./cases.js');

defineCases(require('wgsort'), require('wgsort/sync'));
