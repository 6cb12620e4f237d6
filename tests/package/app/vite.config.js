export default { build: { rollupOptions: { input: ['index.html', 'required.html'] } } };
