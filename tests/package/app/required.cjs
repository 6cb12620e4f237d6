exports.wgsort = require('wgsort');
exports.sync = require('wgsort/sync');
